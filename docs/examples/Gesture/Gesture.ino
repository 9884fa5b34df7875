// Learns three gestures from a NeuroShield's motion sensor, twice each, and then names the ones that follow.
// With no board: nmsim sketch --stimulus Gesture/gestures.csv Gesture
#include <SPI.h>
#include <Wire.h>

const char *const names[] = {"shake", "twist", "lift"};
const int lessonsEach = 2, lessons = 3 * lessonsEach;
int lessonsDone = 0;

// The chip's select and registers.
const int selectPin = 7;
const byte COMP = 1, LCOMP = 2, DIST = 3, CAT = 4, MAXIF = 7, NCOUNT = 15;

// The MPU-6050's address and registers.
const int sensor = 0x68;
const byte SMPLRT_DIV = 0x19, CONFIG = 0x1A, GYRO_CONFIG = 0x1B, ACCEL_CONFIG = 0x1C, INT_ENABLE = 0x38, INT_STATUS = 0x3A,
           ACCEL_XOUT_H = 0x3B, PWR_MGMT_1 = 0x6B;

// A gesture is 0.64 s of three accelerations and three rates of turn, a byte each.
const int samples = 16, axes = 6;
byte gesture[samples * axes];
const byte atRest[axes] = {128, 128, 128 + 32, 128, 128, 128};

void setup() {
  Serial.begin(115200);
  digitalWrite(selectPin, HIGH);
  pinMode(selectPin, OUTPUT);
  SPI.begin();
  writeChip(MAXIF, 600);  // Anything farther than this from every lesson is unknown.

  Wire.begin();
  writeSensor(CONFIG, 4);           // The filter is on, which makes the base rate 1 kHz.
  writeSensor(SMPLRT_DIV, 39);      // 25 samples a second
  writeSensor(GYRO_CONFIG, 0x08);   // 500 degrees a second
  writeSensor(ACCEL_CONFIG, 0x08);  // 4 g
  writeSensor(INT_ENABLE, 1);       // data ready
  writeSensor(PWR_MGMT_1, 1);       // awake
  Serial.println("Shake the board twice, twist it twice, and lift it twice.");
}

void loop() {
  readSample(gesture);
  if (!isMoving(gesture)) return;
  for (int i = 1; i < samples; i++) readSample(gesture + i * axes);
  for (int i = 0; i < samples * axes; i++) writeChip(i < samples * axes - 1 ? COMP : LCOMP, gesture[i]);
  if (lessonsDone < lessons) {
    learn(lessonsDone++ / lessonsEach);
  } else {
    recognise();
  }
  do readSample(gesture);
  while (isMoving(gesture));
}

void learn(int which) {
  writeChip(CAT, which + 1);  // Category 0 would mean a counterexample.
  Serial.println(String("learned ") + names[which] + ", neurons: " + readChip(NCOUNT));
}

void recognise() {
  uint16_t distance = readChip(DIST);
  if (distance == 0xFFFF) {
    Serial.println("unknown");
    return;
  }
  int category = readChip(CAT) & 0x7FFF;  // The top bit marks a degenerate neuron.
  Serial.println(String(names[category - 1]) + " at distance " + distance);
}

bool isMoving(const byte *sample) {
  int change = 0;
  for (int axis = 0; axis < axes; axis++) change += abs(sample[axis] - atRest[axis]);
  return change > 12;
}

// Waits for the next sample, and keeps the high byte of each axis, with 128 for zero.
void readSample(byte *sample) {
  do {
    delay(5);
    requestSensor(INT_STATUS, 1);
  } while (!(Wire.read() & 1));
  requestSensor(ACCEL_XOUT_H, 14);
  for (int i = 0; i < 7; i++) {
    byte high = Wire.read();
    Wire.read();
    if (i != 3) *sample++ = high ^ 0x80;  // The fourth word is the temperature.
  }
}

void writeSensor(byte reg, byte value) {
  Wire.beginTransmission(sensor);
  Wire.write(reg);
  Wire.write(value);
  Wire.endTransmission();
}

void requestSensor(byte reg, int count) {
  Wire.beginTransmission(sensor);
  Wire.write(reg);
  Wire.endTransmission(false);
  Wire.requestFrom(sensor, count);
}

void writeChip(byte reg, uint16_t value) { command(0x81, reg, value); }
uint16_t readChip(byte reg) { return command(0x01, reg, 0); }

uint16_t command(byte directionAndModule, byte reg, uint16_t value) {
  byte header[] = {1, directionAndModule, 0, 0, reg, 0, 0, 1};
  SPI.beginTransaction(SPISettings(2000000, MSBFIRST, SPI_MODE0));
  digitalWrite(selectPin, LOW);
  SPI.transfer(header, sizeof header);
  value = SPI.transfer16(value);
  digitalWrite(selectPin, HIGH);
  SPI.endTransaction();
  return value;
}
