// Names the shape in each 32x32 frame of grey levels. The serial port stands in for a camera.
// docs/tutorial.md makes knowledge.h.
#include "knowledge.h"
#include "neuroshield.h"

const int frameSide = 32, side = KNOWLEDGE_WIDTH_1, block = frameSide / side;

void setup() {
  Serial.begin(115200);
  beginShield();
  knowledge_restore(writeRegister);
}

void loop() {
  if (!isDigit(Serial.peek())) {
    Serial.read();
    return;
  }
  // Each component is the rounded mean of a block of pixels, as it was for learning.
  unsigned sums[side * side] = {};
  for (int y = 0; y < frameSide; y++)
    for (int x = 0; x < frameSide; x++) sums[y / block * side + x / block] += Serial.parseInt();
  byte vector[side * side];
  for (int i = 0; i < side * side; i++) vector[i] = (sums[i] + block * block / 2) / (block * block);

  uint16_t distance = broadcast(vector, sizeof vector);
  if (distance == NO_ANSWER) Serial.println("unknown");
  else Serial.println(String(knowledge_name(readRegister(CAT))) + " at distance " + distance);
}
