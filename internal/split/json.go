package split

import (
	"encoding/json"
	"strings"

	"yamlsplit/internal/bytescan"
)

// This file finds where a JSON value ends. It checks tokens and counts
// brackets; the grammar is left to the parser.

// jsonDocument returns the end of a piece whose content is a JSON value.
func (s *Splitter) jsonDocument(p *Piece) (end int, ok bool) {
	if c := s.at(p.Start); p.InJSONStream() || c == '{' || c == '[' {
		return s.jsonLine(p.Start)
	}
	end, ok = s.jsonLine(p.Start)
	if !ok || p.Marker >= 0 {
		return 0, false
	}
	// A scalar may be the first line of a YAML one, unless more JSON follows.
	next := end
	for s.at(next) != eof && isBlank(s.at(next)) {
		next++
	}
	_, ok = s.jsonLine(next)
	return end, ok
}

// jsonLine accepts a value that ends its line or, if it is a collection, has another behind it.
func (s *Splitter) jsonLine(i int) (end int, ok bool) {
	isCollection := s.at(i) == '{' || s.at(i) == '['
	// A date or a version has only a number's characters, but is YAML.
	end, ok = s.jsonValue(i)
	if !ok || !isCollection && !json.Valid(s.data[i:end]) {
		return 0, false
	}
	next := s.skipBlanks(end)
	c := s.at(next)
	if isBreak(c) || c == '#' && next > end {
		return s.nextLine(next), true
	}
	return next, (c == '{' || c == '[') && isCollection
}

func (s *Splitter) jsonValue(i int) (end int, ok bool) {
	depth, afterValue := 0, false
	s.items = itemsArray{}
	for {
		start, c := i, s.at(i)
		switch c {
		case ' ', '\t', '\r', '\n':
			i = bytescan.SkipSpaces(s.data, i+1)
			continue
		case ',', ':':
			ok, afterValue = depth > 0, false
			i++
		case '{', '[':
			ok = !afterValue
			depth++
			i++
		case '}', ']':
			ok, afterValue = depth > 0, true
			depth--
			i++
		default:
			if afterValue {
				return 0, false
			}
			afterValue = true
			i, ok = s.jsonScalar(i)
		}
		if !ok || depth == 0 {
			return i, ok
		}
		if depth <= 2 {
			s.items.see(s.data[start:i], start, depth)
		}
	}
}

// itemsArray follows the tokens of an object, to fill Piece.Items.
type itemsArray struct {
	offsets          []int
	afterKey, isOpen bool
}

// see takes a token, its offset and the depth after it.
func (a *itemsArray) see(token []byte, offset, depth int) {
	const closest = 1 << 10 // commas that are nearer to the last are not worth keeping
	switch {
	case a.isOpen && depth == 1:
		a.offsets = append(a.offsets, offset)
		a.isOpen = false
	case a.isOpen:
		if token[0] == ',' && offset-a.offsets[len(a.offsets)-1] >= closest {
			a.offsets = append(a.offsets, offset)
		}
	case a.afterKey && token[0] == '[' && a.offsets == nil:
		a.offsets, a.isOpen = []int{offset}, true
	case token[0] != ':':
		a.afterKey = depth == 1 && string(token) == `"items"`
	}
}

func (s *Splitter) jsonScalar(i int) (end int, ok bool) {
	if s.at(i) == '"' {
		return s.jsonString(i)
	}
	return s.jsonWord(i)
}

func (s *Splitter) jsonString(i int) (end int, ok bool) {
	for i++; ; i++ {
		i = bytescan.IndexStop(s.data, i, '"', '\\')
		c := s.at(i)
		if c == '"' {
			return i + 1, true
		}
		if c == '\\' {
			i++
			c = s.at(i)
		}
		if c < ' ' {
			return 0, false
		}
	}
}

func (s *Splitter) jsonWord(i int) (end int, ok bool) {
	for _, word := range []string{"true", "false", "null"} {
		if s.has(i, word) {
			return i + len(word), true
		}
	}
	if s.at(i) == '-' {
		i++
	}
	if s.at(i) < '0' || s.at(i) > '9' {
		return 0, false
	}
	for s.at(i) != eof && strings.IndexByte("0123456789+-.eE", s.data[i]) >= 0 {
		i++
	}
	return i, true
}

// brokenJSON returns the end of a broken value in a JSON stream: the next
// marker, or the next line that opens an object, where reading can go on.
func (s *Splitter) brokenJSON(i int) int {
	for s.at(i) != eof && !s.isMarker(i) {
		i = s.nextLine(i)
		if s.at(i) == '{' {
			break
		}
	}
	return i
}
