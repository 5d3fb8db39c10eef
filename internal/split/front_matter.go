package split

import (
	"errors"
	"io"
)

// The errors of KeepFrontMatter.
var (
	ErrOpenFrontMatter = errors.New("the front matter is not closed")
	ErrTOMLFrontMatter = errors.New("the front matter is TOML")
)

// KeepFrontMatter ends the stream after its front matter: the YAML between a first line of "---" and the
// next "---" or "...". A stream with none becomes empty. It must be called before Next.
func (s *Splitter) KeepFrontMatter() error {
	start := 0
	if s.has(0, BOM) {
		start = len(BOM)
	}
	isFence := func(offset int, fence string) bool {
		return s.has(offset, fence) && isBreak(s.at(s.skipBlanks(offset+len(fence))))
	}
	end := 0
	switch {
	case isFence(start, "+++"):
		return ErrTOMLFrontMatter
	case isFence(start, "---"):
		end = s.nextMarker(s.nextLine(start))
	}
	switch {
	case s.err != nil && !errors.Is(s.err, io.EOF):
		return s.err
	case end > 0 && !isFence(end, "---") && !isFence(end, "..."):
		return ErrOpenFrontMatter
	}
	s.data = s.data[:end]
	s.err = io.EOF
	return nil
}
