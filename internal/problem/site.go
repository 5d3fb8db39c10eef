package problem

import "unique"

// Site is a place at which there may turn out to be a problem. Most never have one, so it is small.
type Site struct {
	line, column int32
	start        unique.Handle[lineStart]
	rest         string
	whole        *Problem
}

// lineStart is what many sites have in common.
type lineStart struct{ file, source, text string }

// NewSite returns a site on a line that holds no secret.
func NewSite(at Place, source string, excerpt Excerpt) Site {
	start := unique.Make(lineStart{at.File, source, excerpt.Before})
	return Site{line: int32(at.Line), column: int32(at.Column), start: start, rest: excerpt.After}
}

// SiteOf returns a site that keeps all that a problem knows of its place, such as what must be hidden there.
func SiteOf(p *Problem) Site { return Site{line: int32(p.Line), whole: p} }

// Line returns the site's line, or 0 for the zero Site.
func (s Site) Line() int { return int(s.line) }

// Problem returns an error-level problem at the site.
func (s Site) Problem(message, hint string) *Problem {
	if s.whole != nil {
		p := *s.whole
		p.Message = message
		p.Hint = hint
		return &p
	}
	start := s.start.Value()
	p := New(Place{start.file, int(s.line), int(s.column)}, message, hint)
	p.Source = start.source
	p.Excerpt = Excerpt{start.text, s.rest}
	return p
}

// Warning returns a warning at the site, about the object with a key.
func (s Site) Warning(key, message, hint string) *Problem {
	p := s.Problem(message, hint)
	p.Key = key
	return p.AsWarning()
}
