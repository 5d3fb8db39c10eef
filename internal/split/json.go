package split

import (
	"encoding/json"
	"strings"
)

// This file finds where a JSON value ends. It checks tokens and counts
// brackets; the grammar is left to the parser.

// jsonDocument returns the end of a piece whose content is a JSON value.
func (s *Splitter) jsonDocument(p *Piece) (end int, ok bool) {
	if c := s.at(p.Start); p.InJSONStream() || c == '{' || c == '[' {
		return s.jsonLine(p.Start)
	}
	if end, ok = s.jsonLine(p.Start); !ok || p.Marker >= 0 {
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
	if end, ok = s.jsonValue(i); !ok || !isCollection && !json.Valid(s.data[i:end]) {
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
	for {
		switch c := s.at(i); c {
		case ' ', '\t', '\r', '\n':
			for i++; i < len(s.data) && s.data[i] == ' '; {
				i++
			}
			continue
		case ',', ':':
			i, ok, afterValue = i+1, depth > 0, false
		case '{', '[':
			i, ok, depth = i+1, !afterValue, depth+1
		case '}', ']':
			i, ok, depth, afterValue = i+1, depth > 0, depth-1, true
		default:
			if afterValue {
				return 0, false
			}
			if afterValue = true; c == '"' {
				i, ok = s.jsonString(i)
			} else {
				i, ok = s.jsonWord(i)
			}
		}
		if !ok || depth == 0 {
			return i, ok
		}
	}
}

func (s *Splitter) jsonString(i int) (end int, ok bool) {
	for i++; ; i++ {
		for data := s.data; i < len(data) && data[i] >= ' ' && data[i] != '"' && data[i] != '\\'; {
			i++
		}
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
		if i = s.nextLine(i); s.at(i) == '{' {
			break
		}
	}
	return i
}
