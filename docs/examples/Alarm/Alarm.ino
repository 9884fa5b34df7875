// Raises an alarm when a pump stops running as it did. Lines of "vibration,current" on the serial
// port stand in for the sensors. docs/tutorial.md makes knowledge.h, and copies neuroshield.h.
#include "knowledge.h"
#include "neuroshield.h"

const int columns = KNOWLEDGE_COLUMNS_1, length = KNOWLEDGE_LENGTH_1, patience = 5, alarmPin = 4;

byte window[length];
long rows;
int unknownInARow;

void setup() {
  Serial.begin(115200);
  pinMode(alarmPin, OUTPUT);
  beginShield();
  knowledge_restore(writeRegister);
  Serial.println("watching");
}

void loop() {
  if (!Serial.available()) return;
  // The oldest row leaves the front of the window, and the newest joins its end.
  memmove(window, window + columns, length - columns);
  for (int column = 0; column < columns; column++)
    window[length - columns + column] = knowledge_component_1(column, Serial.parseFloat());
  Serial.find('\n');
  if (++rows < length / columns) return;

  if (broadcast(window, length) != NO_ANSWER) unknownInARow = 0;
  else if (unknownInARow < patience && ++unknownInARow == patience) Serial.println(String("alarm at row ") + rows);
  digitalWrite(alarmPin, unknownInARow == patience);
}
