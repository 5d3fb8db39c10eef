package pipeline

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"

	"yamlsplit/internal/problem"
)

// UnreadableFile is the rule for a Source that cannot be opened, if it has KeepGoing or Err set.
const UnreadableFile = "unreadable-file"

// Source is one input.
type Source struct {
	Name string
	Info fs.FileInfo // nil if it is not a file

	// KeepGoing makes a file that cannot be opened a problem of the input, and not an error that ends the run.
	KeepGoing bool
	// Err is why the file cannot be opened, if that is known already.
	Err error
	// IsPrivate keeps all of the source's text out of messages.
	IsPrivate bool
	// IsOutput is set for what a build made. That is plain YAML, however the user's own files are read.
	IsOutput bool
	// Folder is the same for the sources of one deployment, and Namespace is what that gives an object with none.
	Folder, Namespace string

	reader io.Reader // nil for a file that is yet to be opened
	text   []byte    // read in place of the file's own, if set
}

// FromReader returns a Source that reads r.
func FromReader(name string, r io.Reader) Source {
	s := Source{Name: name, reader: r}
	if file, ok := r.(*os.File); ok {
		s.Info, _ = file.Stat()
	}
	return s
}

// IsFile reports whether the source is a file with a place on disk, as opposed to stdin or a pipe.
func (s Source) IsFile() bool { return s.reader == nil && s.Info != nil && s.Info.Mode().IsRegular() }

// IsStream reports whether the source is stdin, a pipe or a text.
func (s Source) IsStream() bool { return !s.IsFile() && s.Err == nil }

// Text returns what WithText or FromText was given, or nil.
func (s Source) Text() []byte { return s.text }

// ReadAll returns the source's content, for one that must be read more than once.
func (s Source) ReadAll() ([]byte, error) {
	const largest = 1 << 30
	text, err := s.Read(largest + 1)
	if len(text) > largest {
		return nil, errors.New(s.Name + " is over the limit of " + problem.Size(largest))
	}
	return text, err
}

// WithText returns the same file with other content.
func (s Source) WithText(text []byte) Source {
	s.text = text
	return s
}

// FromText returns a Source that is no file, and that can be read any number of times.
func FromText(name string, text []byte) Source {
	if text == nil {
		text = []byte{}
	}
	return Source{Name: name, text: text}
}

// Read returns the source's content, up to a limit in bytes.
func (s Source) Read(limit int) ([]byte, error) {
	reader, err := s.open()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return io.ReadAll(io.LimitReader(reader, int64(limit)))
}

func (s Source) open() (io.ReadCloser, error) {
	switch {
	case s.Err != nil:
		return nil, unreadable(s.Name, s.Err)
	case s.text != nil:
		return io.NopCloser(bytes.NewReader(s.text)), nil
	case s.reader != nil:
		return io.NopCloser(s.reader), nil
	}
	file, err := os.Open(s.Name)
	if err != nil && s.KeepGoing {
		return nil, unreadable(s.Name, err)
	}
	return file, err
}

func unreadable(path string, err error) *problem.Problem {
	p := problem.New(problem.Place{File: path, Line: 1, Column: 1}, "this cannot be read: "+problem.Cause(err).Error(),
		"make it readable, or leave it out with --ignore-path")
	if target, notLink := os.Readlink(path); notLink == nil && errors.Is(err, fs.ErrNotExist) {
		p.Message = "this is a link to " + problem.Quote(target) + ", which does not exist"
		p.Hint = "fix or delete the link, or leave it out with --ignore-path"
	}
	p.Rule = UnreadableFile
	return p
}
