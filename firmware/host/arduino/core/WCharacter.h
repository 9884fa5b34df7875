#pragma once

#include <ctype.h>

inline bool isAlphaNumeric(int c) { return isalnum(c); }
inline bool isAscii(int c) { return isascii(c); }
inline bool isControl(int c) { return iscntrl(c); }
inline bool isGraph(int c) { return isgraph(c); }
inline bool isHexadecimalDigit(int c) { return isxdigit(c); }
inline bool isLowerCase(int c) { return islower(c); }
inline bool isPrintable(int c) { return isprint(c); }
inline bool isPunct(int c) { return ispunct(c); }
inline bool isUpperCase(int c) { return isupper(c); }
inline bool isWhitespace(int c) { return isblank(c); }
inline int toAscii(int c) { return toascii(c); }
inline int toLowerCase(int c) { return tolower(c); }
inline int toUpperCase(int c) { return toupper(c); }
