// The host has one address space, so flash is plain memory.
#pragma once

#define PROGMEM
#define PSTR(text) (text)
#define pgm_read_byte(address) (*(const uint8_t *)(address))
#define pgm_read_byte_near pgm_read_byte
#define pgm_read_word(address) ((uint16_t)*(address))
#define pgm_read_word_near pgm_read_word
#define memcpy_P memcpy
#define strcpy_P strcpy
#define strlen_P strlen
