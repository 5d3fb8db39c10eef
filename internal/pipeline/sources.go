package pipeline

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"yamlsplit/internal/problem"
)

// Source is one input.
type Source struct {
	Name   string
	Info   fs.FileInfo // nil if it is not a file
	reader io.Reader   // nil for a file that is yet to be opened
}

// FromReader returns a Source that reads r.
func FromReader(name string, r io.Reader) Source {
	s := Source{Name: name, reader: r}
	if file, ok := r.(*os.File); ok {
		s.Info, _ = file.Stat()
	}
	return s
}

func (s Source) open() (io.ReadCloser, error) {
	if s.reader != nil {
		return io.NopCloser(s.reader), nil
	}
	return os.Open(s.Name)
}

// Finder turns arguments into Sources.
type Finder struct {
	Stdin      io.Reader
	Recurse    bool
	Extensions []string
	// Output is a folder not to descend into, so that split does not read its own files back.
	Output string
	Warn   func(*problem.Problem)
}

// Find returns the Sources that the paths name: files, folders, or "-" for stdin.
func (f *Finder) Find(paths []string) ([]Source, error) {
	var sources []Source
	for _, path := range paths {
		if path == "-" {
			sources = append(sources, FromReader("<stdin>", f.Stdin))
			continue
		}
		info, err := os.Stat(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
		}
		if !info.IsDir() {
			sources = append(sources, Source{Name: path, Info: info})
			continue
		}
		found, err := f.walk(nil, path)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			f.Warn(&problem.Problem{
				Place: problem.Place{File: path}, Severity: problem.Warning,
				Message: fmt.Sprintf("no file in this folder ends in %s", strings.Join(f.Extensions, " or ")),
				Hint:    "-r looks in subfolders, and --extensions takes other endings",
			})
		}
		sources = append(sources, found...)
	}
	return sources, nil
}

// walk appends a folder's files in lexical order. It follows links to files but not to folders, which could loop.
func (f *Finder) walk(sources []Source, folder string) ([]Source, error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		var info fs.FileInfo
		switch {
		case err != nil:
			return nil, err
		case entry.IsDir():
			if f.Recurse && entry.Name() != ".git" && !f.isOutput(path) {
				sources, err = f.walk(sources, path)
			}
		case f.isWanted(entry.Name()):
			if info, err = os.Stat(path); err == nil && info.Mode().IsRegular() {
				sources = append(sources, Source{Name: path, Info: info})
			}
		}
	}
	return sources, err
}

// isWanted leaves out the "._name" files in which macOS keeps attributes.
func (f *Finder) isWanted(name string) bool {
	return !strings.HasPrefix(name, "._") && slices.ContainsFunc(f.Extensions, func(ext string) bool {
		return strings.HasSuffix(strings.ToLower(name), "."+strings.ToLower(strings.TrimPrefix(ext, ".")))
	})
}

func (f *Finder) isOutput(path string) bool {
	output, err := os.Stat(f.Output)
	if err != nil {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && os.SameFile(info, output)
}
