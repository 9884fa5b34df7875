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
extern "C++" {
template <class T> struct NmsimFlash {
    static T read(const void *address) {
        T value;
        memcpy(&value, address, sizeof value);
        return value;
    }
    static T read(uintptr_t address) { return read((const void *)address); }
};
// A pointer is one word on a board, so sketches read their tables of strings as words. An AVR's double is a float.
template <class T> struct NmsimFlashWord : NmsimFlash<T> {
    using NmsimFlash<T>::read;
    template <class Pointee> static uintptr_t read(Pointee *const *address) { return (uintptr_t)*address; }
};
struct NmsimFlashFloat : NmsimFlash<float> {
    using NmsimFlash<float>::read;
    static float read(const double *address) { return *address; }
};
}
#define pgm_read_byte(address) NmsimFlash<uint8_t>::read(address)
#define pgm_read_word(address) NmsimFlashWord<uint16_t>::read(address)
#define pgm_read_dword(address) NmsimFlashWord<uint32_t>::read(address)
#define pgm_read_float(address) NmsimFlashFloat::read(address)
#define pgm_read_ptr(address) NmsimFlash<void *>::read(address)
#else
#define NMSIM_READ_AS(type, address) (((const struct { type value; } __attribute__((packed, may_alias)) *)(address))->value)
#define pgm_read_byte(address) NMSIM_READ_AS(uint8_t, address)
#define pgm_read_word(address) NMSIM_READ_AS(uint16_t, address)
#define pgm_read_dword(address) NMSIM_READ_AS(uint32_t, address)
#define pgm_read_float(address) NMSIM_READ_AS(float, address)
#define pgm_read_ptr(address) NMSIM_READ_AS(void *, address)
#endif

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
