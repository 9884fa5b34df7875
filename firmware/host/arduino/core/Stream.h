#pragma once

#include "Print.h"
#include "WCharacter.h"
#include "WMath.h"

enum LookaheadMode { SKIP_ALL, SKIP_NONE, SKIP_WHITESPACE };

class Stream : public Print {
public:
    virtual int available() = 0;
    virtual int peek() = 0;
    virtual int read() = 0;

    void setTimeout(unsigned long milliseconds) { _timeout = milliseconds; }
    unsigned long getTimeout() { return _timeout; }
    bool find(char target) { return find(&target, 1); }
    bool find(const void *target) { return findUntil(target, ""); }
    bool find(const void *target, size_t length) { return findUntil(target, length, "", 0); }
    bool findUntil(const void *target, const char *end) { return findUntil(target, strlen(static_cast<const char *>(target)), end, strlen(end)); }
    bool findUntil(const void *target, size_t length, const char *end, size_t endLength);
    long parseInt(LookaheadMode skip = SKIP_ALL, char ignored = 1) { return parseNumber(false, skip, ignored).toInt(); }
    float parseFloat(LookaheadMode skip = SKIP_ALL, char ignored = 1) { return parseNumber(true, skip, ignored).toFloat(); }
    size_t readBytes(void *into, size_t count) { return readBytesBefore(noByte, into, count); }
    size_t readBytesUntil(char end, void *into, size_t count) { return readBytesBefore(end, into, count); }
    String readString() { return readStringBefore(noByte); }
    String readStringUntil(char end) { return readStringBefore(end); }

protected:
    // awaitInput lets more input arrive, as it would on a board before the timeout.
    virtual void awaitInput() {}
    // Libraries that derive from Stream use these three by their names.
    int timedRead() { return awaitInput(), orTimeout(read()); }
    int timedPeek() { return awaitInput(), orTimeout(peek()); }
    unsigned long _timeout = 1000;

private:
    enum { noByte = 256 };
    int orTimeout(int c);
    String parseNumber(bool fraction, LookaheadMode skip, char ignored);
    size_t readBytesBefore(int end, void *into, size_t count);
    String readStringBefore(int end);
};
