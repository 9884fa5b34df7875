// The least driver that recognises vectors on a NeuroShield.
#include <SPI.h>

const int selectPin = 7;
const uint8_t COMP = 1, LCOMP = 2, DIST = 3, CAT = 4;
const uint16_t NO_ANSWER = 0xFFFF;

inline void beginShield() {
  digitalWrite(selectPin, HIGH);
  pinMode(selectPin, OUTPUT);
  SPI.begin();
}

inline uint16_t command(bool writing, uint8_t reg, uint16_t value) {
  byte header[] = {1, byte(writing ? 0x81 : 0x01), 0, 0, reg, 0, 0, 1};
  SPI.beginTransaction(SPISettings(2000000, MSBFIRST, SPI_MODE0));
  digitalWrite(selectPin, LOW);
  SPI.transfer(header, sizeof header);
  value = SPI.transfer16(value);
  digitalWrite(selectPin, HIGH);
  SPI.endTransaction();
  return value;
}

inline void writeRegister(uint8_t reg, uint16_t value) { command(true, reg, value); }
inline uint16_t readRegister(uint8_t reg) { return command(false, reg, 0); }

// Returns the distance to the nearest neuron that fires, or NO_ANSWER. CAT then gives its category.
inline uint16_t broadcast(const byte *vector, int length) {
  for (int i = 0; i < length; i++) writeRegister(i < length - 1 ? COMP : LCOMP, vector[i]);
  return readRegister(DIST);
}
