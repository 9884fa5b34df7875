// The host has one address space, so flash is plain memory.
#pragma once

#include <stdint.h>
#include <string.h>

#define PROGMEM
#define PGM_P const char *
#define PGM_VOID_P const void *
#define PSTR(text) (text)

// The address need not be aligned, nor point to that type.
#ifdef __cplusplus
#define NMSIM_READ_AS(type, address) nmsim_read_as<type>((const void *)(address))
extern "C++" {
template <class T> T nmsim_read_as(const void *address) {
    T value;
    memcpy(&value, address, sizeof value);
    return value;
}
// A pointer is one word on an AVR, so sketches read their tables of strings with pgm_read_word.
inline uint16_t nmsim_read_word(const void *address) { return nmsim_read_as<uint16_t>(address); }
inline uint16_t nmsim_read_word(uintptr_t address) { return nmsim_read_word((const void *)address); }
template <class T> uintptr_t nmsim_read_word(T *const *address) { return (uintptr_t)*address; }
}
#define pgm_read_word(address) nmsim_read_word(address)
#else
#define NMSIM_READ_AS(type, address) (((const struct { type value; } __attribute__((packed, may_alias)) *)(address))->value)
#define pgm_read_word(address) NMSIM_READ_AS(uint16_t, address)
#endif
#define pgm_read_byte(address) NMSIM_READ_AS(uint8_t, address)
#define pgm_read_dword(address) NMSIM_READ_AS(uint32_t, address)
#define pgm_read_float(address) NMSIM_READ_AS(float, address)
#define pgm_read_ptr(address) NMSIM_READ_AS(void *, address)

#define pgm_read_byte_near pgm_read_byte
#define pgm_read_word_near pgm_read_word
#define pgm_read_dword_near pgm_read_dword
#define pgm_read_float_near pgm_read_float
#define pgm_read_ptr_near pgm_read_ptr
#define pgm_read_byte_far pgm_read_byte
#define pgm_read_word_far pgm_read_word
#define pgm_read_dword_far pgm_read_dword
#define pgm_read_float_far pgm_read_float
#define pgm_read_ptr_far pgm_read_ptr
#define pgm_get_far_address(variable) ((uintptr_t)&(variable))

#define memcmp_P memcmp
#define memcpy_P memcpy
#define printf_P printf
#define snprintf_P snprintf
#define sprintf_P sprintf
#define strcasecmp_P strcasecmp
#define strcat_P strcat
#define strchr_P strchr
#define strcmp_P strcmp
#define strcpy_P strcpy
#define strlen_P strlen
#define strncasecmp_P strncasecmp
#define strncat_P strncat
#define strncmp_P strncmp
#define strncpy_P strncpy
#define strstr_P strstr
#define vsnprintf_P vsnprintf
