package split

import (
	"errors"
	"io"

	"yamlsplit/internal/bytescan"
	"yamlsplit/internal/memory"
)

// ErrTooLarge is returned for a document that is over the size limit.
var ErrTooLarge = errors.New("document too large")

const (
	eof        = -1
	readSize   = 128 << 10 // the most read at once, and so the size of a batch of small documents
	firstChunk = 16 << 10  // small, because a run may read thousands of small files
	chunkSize  = 1 << 20
	lookahead  = len(BOM + "--- ") // how far past a piece the splitter must see to end it
)

// buffer holds the input from the start of the current piece. It reads only
// when asked for a byte that it lacks, so a stalled pipe holds nothing back.
type buffer struct {
	r      io.Reader
	data   []byte
	chunk  int // the size of the allocation that data lies in
	limit  int
	unread int64 // what is expected yet, if that is known
	err    error
}

// fill reads more, and reports whether there was any.
func (b *buffer) fill() bool {
	if b.err == nil && len(b.data) > b.limit+lookahead {
		b.err = ErrTooLarge
	}
	for b.err == nil {
		held := len(b.data)
		if held == cap(b.data) {
			// Earlier pieces still point into the old chunk, so it is not reused.
			memory.Move(&b.data, b.nextSize())
			b.chunk = cap(b.data)
		}
		var n int
		n, b.err = b.r.Read(b.data[held:min(cap(b.data), held+readSize)])
		b.data = b.data[:held+n]
		b.unread -= int64(n)
		if n > 0 {
			return true
		}
	}
	return false
}

// nextSize returns the size of the chunk to go on in.
func (b *buffer) nextSize() int {
	held := len(b.data)
	size := 4 * held
	switch {
	// Its pieces may be kept, and with them all of the chunk.
	case b.chunk == 0 && b.unread > 0 && b.unread < firstChunk:
		return int(b.unread) + lookahead
	case held >= chunkSize && b.unread > 0 && b.unread < 32*int64(held):
		size = int(min(int64(held)+b.unread, int64(b.limit))) + readSize // a large document is often all of its file
	case size >= b.limit/2:
		size = b.limit + readSize // the last step, so that a refusal costs no copy of it all
	}
	return max(size, min(chunkSize, 4*b.chunk), firstChunk)
}

// at returns the byte at offset i, or eof.
func (b *buffer) at(i int) int {
	for i >= len(b.data) {
		if !b.fill() {
			return eof
		}
	}
	return int(b.data[i])
}

// has reports whether text stands at offset i.
func (b *buffer) has(i int, text string) bool {
	for k := range len(text) {
		if b.at(i+k) != int(text[k]) {
			return false
		}
	}
	return true
}

func (b *buffer) skipBlanks(i int) int {
	for b.at(i) == ' ' || b.at(i) == '\t' {
		i++
	}
	return i
}

// nextLine returns the offset after the end of the line that holds offset i.
func (b *buffer) nextLine(i int) int {
	for !isBreak(b.at(i)) {
		i = bytescan.IndexStop(b.data, i+1, '\n', '\r')
	}
	if b.has(i, "\r\n") {
		return i + 2
	}
	return min(i+1, len(b.data))
}

func isBreak(c int) bool {
	return c == '\n' || c == '\r' || c == eof
}

func isBlank(c int) bool {
	return c == ' ' || c == '\t' || isBreak(c)
}
