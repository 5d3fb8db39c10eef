package split

import (
	"bytes"
	"errors"
	"io"

	"yamlsplit/internal/bytescan"
)

// Splitter cuts a stream at YAML 1.2's document boundaries and between JSON values.
type Splitter struct {
	buffer
	position   Position
	follows    Boundary
	header     []Piece
	tags       []byte // for Piece.Inherited
	hadContent bool
	jsonValues int
	onlyJSON   bool
	items      itemsArray // of the last JSON value
}

// New returns a Splitter that refuses a piece of more than limit bytes.
func New(r io.Reader, limit int) *Splitter {
	return &Splitter{
		buffer:   buffer{r: asUTF8(r), limit: limit},
		position: Position{Line: 1, Column: 1},
		onlyJSON: true,
	}
}

// First returns the first piece of a UTF-8 text, without a copy. It is no document if the text is empty.
func First(text []byte) Piece {
	s := Splitter{buffer: buffer{data: text, limit: len(text), err: io.EOF}, position: Position{Line: 1, Column: 1}}
	p, err := s.Next()
	if err != nil {
		return Piece{Directive: -1, Marker: -1}
	}
	return p
}

// Expect says about how many bytes the stream has, so that a large document need not be copied as it grows.
func (s *Splitter) Expect(size int64) { s.unread = size }

// Next returns the next piece as soon as its end is known, or io.EOF. With any
// other error, the piece holds only its position.
func (s *Splitter) Next() (Piece, error) {
	p := Piece{Position: s.position, Directive: -1, Marker: -1, Follows: s.follows}
	size := s.measure(&p)
	switch {
	case size > s.limit:
		return Piece{Position: s.position}, ErrTooLarge
	case errors.Is(s.err, ErrBrokenUTF16):
		return Piece{Position: s.position.Advance(s.data)}, s.err
	case size == 0, s.err != nil && !errors.Is(s.err, io.EOF):
		return Piece{Position: s.position}, s.err
	}
	p.Text, s.data = s.data[:size:size], s.data[size:]
	s.position = s.position.Advance(p.Text)
	s.remember(&p)
	return p, nil
}

// remember relates a piece to those before and after it.
func (s *Splitter) remember(p *Piece) {
	switch {
	case p.JSON:
		s.follows = JSONValue
	case p.End < len(p.Text) && (p.IsDocument() || s.follows != Nothing):
		s.follows = EndMarker
	case p.IsDocument():
		s.follows = StartMarker
	}

	if p.Directive >= 0 {
		s.tags = lastingTags(p)
	} else if p.Marker >= 0 {
		p.Inherited = s.tags
	}

	s.onlyJSON = s.onlyJSON && p.JSON && len(bytes.Trim(p.Text[:p.Start], BOM+" \t\r\n")) == 0
	if s.onlyJSON {
		s.jsonValues++
	}
	p.OnlyJSON, p.JSONValues = s.onlyJSON, s.jsonValues

	const longestHeader = 16 // pieces; the bound keeps a stream of comments from piling up
	switch {
	case p.Start < p.End:
		p.Header, s.header, s.hadContent = s.header, nil, true
	case !s.hadContent && len(s.header) < longestHeader:
		s.header = append(s.header, *p)
	}
}

// lastingTags returns the %TAG lines that serve the documents after this one too, as YAML 1.1 has it.
// Those for "!" and "!!" are left out: they would change the meaning of tags that YAML 1.2 reads.
func lastingTags(p *Piece) (tags []byte) {
	isOld := false
	for _, line := range p.Directives() {
		switch words := bytes.Fields(line); {
		case len(words) < 2:
		case string(words[0]) == "%YAML":
			isOld = string(words[1]) == "1.1"
		case string(words[0]) == "%TAG" && len(words[1]) > len("!!"):
			tags = append(append(tags, line...), '\n')
		}
	}
	if !isOld || len(tags) > MaxTagDirectives {
		return nil
	}
	return tags
}

// measure fills in the offsets of the piece at the start of the buffer, and returns its size.
func (s *Splitter) measure(p *Piece) int {
	p.Start = s.prologue(p)
	if end, ok := s.jsonDocument(p); ok {
		p.JSON, p.End = true, end
		if s.data[p.Start] == '{' {
			p.Items = s.items.offsets
		}
		return end
	}
	if p.InJSONStream() {
		p.End = s.brokenJSON(p.Start)
	} else {
		p.End = s.nextMarker(p.Start)
	}
	if s.has(p.End, "...") {
		return s.nextLine(p.End)
	}
	if p.IsDocument() {
		p.End = s.beforeNextFile(p.End, p.Marker)
		p.Start = min(p.Start, p.End)
	}
	return p.End
}

// prologue passes over comments, directives and one "---". It returns the
// offset of the content, or of whatever ends the piece without any.
func (s *Splitter) prologue(p *Piece) int {
	for i := 0; ; i = s.nextLine(i) {
		if s.has(i, BOM) {
			i += len(BOM)
		}
		if p.Marker < 0 && s.at(i) == '%' {
			if p.Directive < 0 {
				p.Directive = i
			}
			continue
		}
		if p.Marker < 0 && s.at(i) == '-' && s.isMarker(i) {
			p.Marker = i
			i += len("---")
		}
		i = s.skipBlanks(i)
		if c := s.at(i); c == eof || c != '#' && !isBreak(c) {
			return i
		}
	}
}

// isMarker reports whether "---" or "..." stands at offset i, at the start of
// a line, a byte order mark aside, and before a blank.
func (s *Splitter) isMarker(i int) bool {
	if !s.has(i, "---") && !s.has(i, "...") {
		return false
	}
	before := bytes.TrimSuffix(s.data[:i], []byte(BOM))
	startsLine := len(before) == 0 || isBreak(int(before[len(before)-1]))
	return startsLine && isBlank(s.at(i+3))
}

// nextMarker returns the offset of the first marker from i on, or of the input's end.
func (s *Splitter) nextMarker(i int) int {
	for {
		if k := indexTriple(s.data[i:]); k >= 0 {
			i += k
			if s.isMarker(i) {
				return i
			}
			i++
			continue
		}
		i = max(i, len(s.data)-2)
		if !s.fill() {
			return len(s.data)
		}
	}
}

// beforeNextFile moves a piece's end back to a byte order mark that only
// comments follow: cat put the start of another file there. The piece keeps its marker.
func (s *Splitter) beforeNextFile(end, marker int) int {
	for i := end; i > 0; i-- {
		from := LineStart(s.data, i)
		if from == 0 || from <= marker {
			break
		}
		line, hasBOM := bytes.CutPrefix(s.data[from:i], []byte(BOM))
		line = bytes.TrimLeft(line, " \t")
		if len(line) > 0 && line[0] != '#' {
			break
		}
		if hasBOM {
			end = from
		}
		i = from
	}
	return end
}

// IndexDashedLine returns the offset of the first line that begins with "---", the text's first aside, or -1.
func IndexDashedLine(text []byte) int {
	for i := 1; i < len(text); i++ {
		k := indexTriple(text[i:])
		if k < 0 {
			break
		}
		i += k
		if text[i-1] == '\n' && text[i] == '-' {
			return i
		}
	}
	return -1
}

// indexTriple returns the offset of the first "---" or "..." in text, or -1.
func indexTriple(text []byte) int {
	for i := 0; i+3 <= len(text); {
		// A triple has a pair at an even distance from here, at its first byte or its second.
		pair := i + skipToPair(text[i:])
		for i = max(i, pair-1); i <= pair && i+3 <= len(text); i++ {
			if c := text[i]; (c == '-' || c == '.') && text[i+1] == c && text[i+2] == c {
				return i
			}
		}
	}
	return -1
}

// skipToPair returns an even offset before which no even one has two bytes of ",-./".
// Every byte of the input passes through here on one goroutine, so it tries 16 pairs at a time.
func skipToPair(text []byte) int {
	const lanes = 0x0001000100010001
	pairs := func(w uint64) uint64 {
		x := w&(0xFCFC*lanes) ^ 0x2C2C*lanes
		return (x - lanes) &^ x & (0x8000 * lanes)
	}
	rest := text
	for ; len(rest) >= 32; rest = rest[32:] {
		low := pairs(bytescan.Word(rest, 0)) | pairs(bytescan.Word(rest, 8))
		if low|pairs(bytescan.Word(rest, 16))|pairs(bytescan.Word(rest, 24)) != 0 {
			break
		}
	}
	for ; len(rest) >= 8; rest = rest[8:] {
		if found := pairs(bytescan.Word(rest, 0)); found != 0 {
			return len(text) - len(rest) + bytescan.First(found)&^1
		}
	}
	return len(text) - len(rest)
}
