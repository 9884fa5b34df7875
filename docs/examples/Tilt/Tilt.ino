// An Arduino 101 learns two ways of lying, and then names the way that it lies each second.
#include <CurieIMU.h>

enum Register { COMP = 1, LCOMP, DIST, CAT };
volatile uint16_t &neurons(Register r) { return *reinterpret_cast<volatile uint16_t *>(0xB0600000u + 4 * r); }

void broadcastTilt() {
  int x, y, z;
  while (!CurieIMU.dataReady()) {}
  CurieIMU.readAccelerometer(x, y, z);
  neurons(COMP) = (x + 32768) / 256;
  neurons(COMP) = (y + 32768) / 256;
  neurons(LCOMP) = (z + 32768) / 256;
}

void setup() {
  Serial.begin(9600);
  CurieIMU.begin(ACCEL);
  for (int category = 1; category <= 2; category++) {
    broadcastTilt();
    neurons(CAT) = category;
    delay(1000);
  }
}

void loop() {
  broadcastTilt();
  const int distance = neurons(DIST), category = neurons(CAT);
  if (distance == 0xFFFF) Serial.println("unknown");
  else Serial.println(String("category ") + category + " at distance " + distance);
  delay(1000);
}
