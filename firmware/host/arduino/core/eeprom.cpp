#include "EEPROM.h"
#include "host.h"

EEPROMClass EEPROM;

#ifdef __ARDUINO_ARC__
uint16_t EEPROMClass::length() const { return 2048; }
#else
uint16_t EEPROMClass::length() const { return 1024; }
#endif

uint8_t &EEPROMClass::operator[](int address) {
    static uint8_t cells[2048];
    static bool erased, remarked;
    if (!erased) memset(cells, 0xFF, sizeof cells), erased = true;
    const int cell = address & (length() - 1);
    if (cell != address && !remarked) {
        nmsim::remark((String("EEPROM has ") + length() + " bytes, so address " + address + " wraps round to " + cell).c_str());
        remarked = true;
    }
    return cells[cell];
}
