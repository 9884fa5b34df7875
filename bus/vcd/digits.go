package vcd

import (
	"encoding/binary"
	"math/bits"
)

// Times and DATA are most of a capture, so their digits are read eight at a time.
const (
	eachByte = 0x0101010101010101
	zeros    = '0' * eachByte
)

// eightDigits reads the first eight bytes as a decimal number, if they are one.
func eightDigits(text []byte) (number uint64, ok bool) {
	if len(text) < 8 {
		return 0, false
	}
	n := binary.LittleEndian.Uint64(text) ^ zeros
	if (n|(n+(0x80-10)*eachByte))&(0x80*eachByte) != 0 {
		return 0, false
	}
	n = (n*10 + n>>8) & 0x00FF00FF00FF00FF
	n = (n*100 + n>>16) & 0x0000FFFF0000FFFF
	return (n*10000 + n>>32) & 0xFFFFFFFF, true
}

// eightBits reads the first eight bytes as a binary number, if they are one.
func eightBits(text []byte) (number uint32, ok bool) {
	n := binary.LittleEndian.Uint64(text) ^ zeros
	// The product gathers each byte's low bit in the top byte, the first one highest.
	return uint32(n * 0x8040201008040201 >> 56), n&^eachByte == 0
}

// wordLength returns the number of bytes before the first white space or control character.
func wordLength(text []byte) int {
	length := 0
	for ; length+8 <= len(text); length += 8 {
		n := binary.LittleEndian.Uint64(text[length:])
		if blanks := (n - (' '+1)*eachByte) &^ n & (0x80 * eachByte); blanks != 0 {
			return length + bits.TrailingZeros64(blanks)/8
		}
	}
	for length < len(text) && text[length] > ' ' {
		length++
	}
	return length
}
