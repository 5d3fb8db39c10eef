package problem

// Site is a place at which there may turn out to be a problem. Most never have one, so it is small.
type Site struct {
	line, column int32
	text         string // the line, which holds no secret
	caret        int
	of           *sourceNames
	whole        *Problem
}

// sourceNames is what all the sites of a document have in common.
type sourceNames struct{ file, template string }

// Site returns the site at an offset in the document's text, whose line must hold no secret.
func (o *Origin) Site(offset int, l Line) Site {
	at := o.Place(offset)
	return Site{
		line: int32(at.Line), column: int32(at.Column), text: string(l.Before) + string(l.After), caret: len(l.Before),
		of: o.names(),
	}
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
	p := New(Place{s.of.file, int(s.line), int(s.column)}, message, hint)
	p.Source = s.of.template
	p.Excerpt = Line{[]byte(s.text[:s.caret]), []byte(s.text[s.caret:])}.Excerpt()
	return p
}

// Warning returns a warning at the site, about the object with a key.
func (s Site) Warning(key, message, hint string) *Problem {
	p := s.Problem(message, hint)
	p.Key = key
	return p.AsWarning()
}
