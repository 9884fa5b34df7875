package registers

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// Format formats a register's value: bit fields and 0xFFFF in hexadecimal, the rest in decimal.
func Format(a Address, value uint16) string {
	switch {
	case value == Undriven, a == CAT && value&Degenerated != 0:
		return fmt.Sprintf("0x%04X", value)
	case a == NSR && value != 0:
		return fmt.Sprintf("0x%02X", value)
	}
	return strconv.Itoa(int(value))
}

// Decode explains what a value means. It returns "" if the number needs no explanation.
func Decode(op Op, a Address, value uint16) string {
	if value == Undriven && op == Read {
		switch a {
		case DIST, CAT:
			return "no answer"
		case NCOUNT:
			return "chain full"
		}
		return ""
	}
	switch {
	case a == NSR:
		return decodeNSR(op, value)
	case a == CAT && value&Degenerated != 0:
		return fmt.Sprintf("category %d, degenerated", value&CategoryMask)
	case a == CAT && value != 0:
		return "category " + strconv.Itoa(int(value))
	case a == GCR:
		return DescribeContext(uint8(value))
	}
	return ""
}

func decodeNSR(op Op, value uint16) string {
	var words []string
	if op == Read {
		words = append(words, StatusOf(value).String())
	}
	if value&ModeSR != 0 {
		words = append(words, "SR mode")
	}
	if value&ModeKNN != 0 {
		words = append(words, "KNN")
	}
	return cmp.Or(strings.Join(words, ", "), "normal mode")
}

// DescribeContext puts a value of GCR or NCR in words.
func DescribeContext(gcr uint8) string {
	norm := "L1"
	if gcr&NormLsup != 0 {
		norm = "Lsup"
	}
	return fmt.Sprintf("context %d, %s", gcr&ContextMask, norm)
}
