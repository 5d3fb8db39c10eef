// Package bytescan owns the searches through text that the hot loops share.
package bytescan

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// These helpers test eight bytes at once. A test sets the top bit of each byte
// that passes. It may also set it in later bytes, so only the first counts.

// Ones and Tops have the lowest and the highest bit of each byte set.
const (
	Ones = 0x0101010101010101
	Tops = 0x80 * Ones
)

// Word returns the eight bytes from offset i on.
func Word(text []byte, i int) uint64 { return binary.LittleEndian.Uint64(text[i : i+8 : i+8]) }

// First returns the index of the first byte that has a bit set.
func First(mask uint64) int { return bits.TrailingZeros64(mask) / 8 }

// SkipSpaces returns the offset of the first byte from i on that is not a space.
func SkipSpaces(text []byte, i int) int {
	for ; i+8 <= len(text); i += 8 {
		if other := Word(text, i) ^ ' '*Ones; other != 0 {
			return i + First(other)
		}
	}
	for i < len(text) && text[i] == ' ' {
		i++
	}
	return i
}

// Set returns a table that is true for the members.
func Set(members string) (set [256]bool) {
	for i := range len(members) {
		set[members[i]] = true
	}
	return set
}

// LineAfter returns the offset after the next line feed, of which there must be one.
func LineAfter(src []byte, i int) int {
	if src[i] == '\n' {
		return i + 1
	}
	return i + bytes.IndexByte(src[i:], '\n') + 1
}

// Stops tests for control characters and the bytes a and b, which must be ASCII.
func Stops(w uint64, a, b byte) uint64 {
	return ((w - ' '*Ones) | ((w ^ uint64(a)*Ones) - Ones) | ((w ^ uint64(b)*Ones) - Ones)) &^ w & Tops
}

// IndexStop returns the offset of the first a, b or control character from i on, or len(text).
func IndexStop(text []byte, i int, a, b byte) int {
	for ; i+8 <= len(text); i += 8 {
		if stops := Stops(Word(text, i), a, b); stops != 0 {
			return i + First(stops)
		}
	}
	for i < len(text) && text[i] >= ' ' && text[i] != a && text[i] != b {
		i++
	}
	return i
}
