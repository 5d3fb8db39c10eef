package split

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrBrokenUTF16 is returned for UTF-16 with half a character in it, as when it was cut short.
var ErrBrokenUTF16 = errors.New("broken UTF-16")

// asUTF8 decodes UTF-16. Other input skips the decoder, whose small buffer is slow.
func asUTF8(r io.Reader) io.Reader {
	const smallest = 16 // larger reads pass the buffer
	buffered := bufio.NewReaderSize(r, smallest)
	if mark, _ := buffered.Peek(2); string(mark) == "\xFF\xFE" || string(mark) == "\xFE\xFF" {
		whole := wholeUTF16{order: binary.LittleEndian}
		if mark[0] == 0xFE {
			whole.order = binary.BigEndian
		}
		return transform.NewReader(transform.NewReader(buffered, whole), unicode.BOMOverride(transform.Nop))
	}
	return buffered
}

// wholeUTF16 passes whole characters on, and fails at a part of one. The decoder would put U+FFFD in its place.
type wholeUTF16 struct {
	transform.NopResetter
	order binary.ByteOrder
}

func (w wholeUTF16) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		rest, size := src[read:], 2
		if len(rest) >= size && utf16.IsSurrogate(w.unit(rest)) {
			size = 4
		}
		switch {
		case len(rest) < size && !atEOF:
			return read, read, transform.ErrShortSrc
		case len(rest) < size, size == 4 && utf16.DecodeRune(w.unit(rest), w.unit(rest[2:])) == utf8.RuneError:
			return read, read, ErrBrokenUTF16
		case read+size > len(dst):
			return read, read, transform.ErrShortDst
		}
		read += copy(dst[read:], rest[:size])
	}
	return read, read, nil
}

func (w wholeUTF16) unit(text []byte) rune { return rune(w.order.Uint16(text)) }
