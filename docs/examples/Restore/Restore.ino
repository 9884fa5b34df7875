// Restores knowledge.h into a NeuroShield, and classifies each line of components that is typed.
// Write the header first: nmsim knowledge convert FILE.nmk Restore/knowledge.h
#include <SPI.h>

#include "knowledge.h"

const int selectPin = 7;
const byte COMP = 1, LCOMP = 2, DIST = 3, CAT = 4;

void setup() {
  Serial.begin(9600);
  pinMode(selectPin, OUTPUT);
  digitalWrite(selectPin, HIGH);
  SPI.begin();
  knowledge_restore(writeRegister);
}

void loop() {
  if (!Serial.available()) return;
  for (int i = 1; i <= KNOWLEDGE_LENGTH_1; i++) {
    writeRegister(i < KNOWLEDGE_LENGTH_1 ? COMP : LCOMP, Serial.parseInt());
  }
  Serial.find('\n');
  uint16_t distance = command(false, DIST, 0);
  if (distance == 0xFFFF) {
    Serial.println(F("unknown"));
    return;
  }
  Serial.print(F("category "));
  Serial.print(command(false, CAT, 0) & 0x7FFF);
  Serial.print(F(" at distance "));
  Serial.println(distance);
}

void writeRegister(uint8_t reg, uint16_t value) { command(true, reg, value); }

uint16_t command(bool writing, byte reg, uint16_t value) {
  byte header[] = {1, byte(writing ? 0x81 : 0x01), 0, 0, reg, 0, 0, 1};
  SPI.beginTransaction(SPISettings(2000000, MSBFIRST, SPI_MODE0));
  digitalWrite(selectPin, LOW);
  SPI.transfer(header, sizeof header);
  value = SPI.transfer16(value);
  digitalWrite(selectPin, HIGH);
  SPI.endTransaction();
  return value;
}
