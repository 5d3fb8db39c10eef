package document

import (
	"encoding/binary"
	"math/bits"
)

// These helpers test eight bytes at once. A test sets the top bit of each byte
// that passes. It may also set it in later bytes, so only the first counts.

const (
	ones = 0x0101010101010101
	tops = 0x80 * ones
)

func word(text []byte, i int) uint64 { return binary.LittleEndian.Uint64(text[i:]) }

func below(w uint64, c byte) uint64 { return (w - uint64(c)*ones) &^ w & tops }

func equal(w uint64, c byte) uint64 { return below(w^uint64(c)*ones, 1) }

// first returns the index of the first byte that has a bit set.
func first(mask uint64) int { return bits.TrailingZeros64(mask) / 8 }

// skipSpaces returns the offset of the first byte from i on that is not a space.
func skipSpaces(text []byte, i int) int {
	for ; i+8 <= len(text); i += 8 {
		if other := word(text, i) ^ ' '*ones; other != 0 {
			return i + first(other)
		}
	}
	for i < len(text) && text[i] == ' ' {
		i++
	}
	return i
}

// indexStop returns the offset of the first a, b or control character from i on, or len(text).
func indexStop(text []byte, i int, a, b byte) int {
	for ; i+8 <= len(text); i += 8 {
		w := word(text, i)
		if stops := below(w, ' ') | equal(w, a) | equal(w, b); stops != 0 {
			return i + first(stops)
		}
	}
	for i < len(text) && text[i] >= ' ' && text[i] != a && text[i] != b {
		i++
	}
	return i
}
