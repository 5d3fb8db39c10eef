// Package discover owns the step from a command's arguments to the files that it reads.
package discover

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
)

// Finder turns arguments into Sources.
type Finder struct {
	Stdin io.Reader
	// Stdout is never read: a run that read its own output would repeat it, perhaps without end.
	Stdout     io.Writer
	Recurse    bool
	Extensions []string
	// Output is a folder not to descend into, so that split does not read its own files back.
	Output string
	// Skip, if set, is asked about each argument, and about each file and subfolder that a walk would read.
	Skip func(Candidate) bool
	// Disk, if set, is read in place of the real one.
	Disk Disk
	// Index, if set, is asked about each file that a walk finds.
	// In place of an index, the files that it lists are read.
	Index func(path string) (listed []string, isIndex bool)
	// KeepGoing makes a file or subfolder that cannot be opened a problem of the input, in its place among the rest.
	KeepGoing bool
	Warn      func(*problem.Problem)
}

// Disk is what a walk needs of a file system.
type Disk interface {
	Stat(path string) (fs.FileInfo, error)
	ReadDir(folder string) ([]fs.DirEntry, error)
}

type realDisk struct{}

func (realDisk) Stat(path string) (fs.FileInfo, error)        { return os.Stat(path) }
func (realDisk) ReadDir(folder string) ([]fs.DirEntry, error) { return os.ReadDir(folder) }

// Candidate is a file or folder that a Finder is about to read.
type Candidate struct {
	Path string
	// Argument is the path that the user named: Path itself, or the folder being walked.
	Argument string
	IsFolder bool
	// IsLink is set for a link that a walk finds.
	IsLink bool
}

// search is the work on one argument.
type search struct {
	*Finder
	argument       string
	stdout, output fs.FileInfo // nil unless they are a file and a folder
	sources        []pipeline.Source
	listed         []string // by indexes
	hasSkipped     bool
}

// Find returns the Sources that the paths name: files, folders, or "-" for stdin.
func (f *Finder) Find(paths []string) ([]pipeline.Source, error) {
	if f.Disk == nil {
		f.Disk = realDisk{}
	}
	stdout := regularFile(f.Stdout)
	output, _ := os.Stat(f.Output)
	var sources []pipeline.Source
	for _, path := range paths {
		s := search{Finder: f, argument: path, stdout: stdout, output: output}
		if err := s.run(); err != nil {
			return nil, err
		}
		sources = append(sources, s.sources...)
	}
	return sources, nil
}

// IsStdout reports whether the output goes to a file.
func (f *Finder) IsStdout(file fs.FileInfo) bool { return os.SameFile(file, regularFile(f.Stdout)) }

func regularFile(w io.Writer) fs.FileInfo {
	if file, ok := w.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return info
		}
	}
	return nil
}

func (s *search) run() error {
	if s.argument == "-" {
		return s.addNamed(pipeline.FromReader("<stdin>", s.Stdin))
	}
	info, err := s.Disk.Stat(s.argument)
	switch {
	case err != nil && (strings.Contains(s.argument, "\n") || strings.Contains(s.argument, ": ")): // it may be a Secret
		return errors.New("an argument looks like YAML, and is no file: pipe the text in, or name its file")
	case err != nil:
		return fmt.Errorf("cannot read %s: %w", s.argument, problem.Cause(err))
	case s.skips(Candidate{Path: s.argument, IsFolder: info.IsDir()}):
		return nil
	case !info.IsDir():
		return s.addNamed(pipeline.Source{Name: s.argument, Info: info, KeepGoing: s.KeepGoing})
	}
	if err := s.walk(s.argument); err != nil {
		return err
	}
	s.addListed()
	if len(s.sources) == 0 && !s.hasSkipped {
		s.warn(s.argument, fmt.Sprintf("no file in this folder ends in %s", strings.Join(s.Extensions, " or ")),
			"-r looks in subfolders, and --extensions takes other endings")
	}
	return nil
}

func (s *search) addNamed(source pipeline.Source) error {
	if os.SameFile(source.Info, s.stdout) {
		return fmt.Errorf("cannot read %s: the output goes to the same file; write it to another", source.Name)
	}
	s.sources = append(s.sources, source)
	return nil
}

// walk adds a folder's files in lexical order. It follows links to files but not to folders, which could loop.
func (s *search) walk(folder string) error {
	entries, err := s.Disk.ReadDir(folder)
	if err != nil {
		return s.fail(folder, err)
	}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		found := Candidate{Path: path, IsFolder: entry.IsDir(), IsLink: entry.Type()&fs.ModeSymlink != 0}
		switch {
		case entry.IsDir():
			if s.Recurse && entry.Name() != ".git" && !s.isOutput(path) && !s.skips(found) {
				err = s.walk(path)
			}
		case s.Wants(entry.Name()):
			if !s.skips(found) && !s.isIndex(path) {
				err = s.addFound(path)
			}
		case found.IsLink && s.Recurse && s.Skip != nil && s.isFolder(path):
			found.IsFolder = true
			s.skips(found) // it is not followed in any case, but may have to be counted
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *search) addFound(path string) error {
	info, err := s.Disk.Stat(path)
	switch {
	case err != nil:
		return s.fail(path, err)
	case os.SameFile(info, s.stdout):
		if info.Size() > 0 {
			s.warn(path, "this file is not read, because the output goes to it", "")
		}
	case info.Mode().IsRegular():
		s.sources = append(s.sources, pipeline.Source{Name: path, Info: info, KeepGoing: s.KeepGoing})
	}
	return nil
}

func (s *search) isIndex(path string) bool {
	if s.Index == nil {
		return false
	}
	listed, isIndex := s.Index(path)
	s.listed = append(s.listed, listed...)
	return isIndex
}

// addListed adds the files of indexes that the walk did not reach.
func (s *search) addListed() {
	if len(s.listed) == 0 {
		return
	}
	added := map[string]bool{}
	for _, source := range s.sources {
		added[source.Name] = true
	}
	for _, path := range s.listed {
		path = filepath.Clean(path)
		info, err := s.Disk.Stat(path)
		if err == nil && info.Mode().IsRegular() && !added[path] && !os.SameFile(info, s.stdout) {
			added[path] = true
			s.sources = append(s.sources, pipeline.Source{Name: path, Info: info, KeepGoing: s.KeepGoing})
		}
	}
}

func (s *search) fail(path string, err error) error {
	if !s.KeepGoing {
		return fmt.Errorf("cannot read %s: %w", path, problem.Cause(err))
	}
	s.sources = append(s.sources, pipeline.Source{Name: path, Err: err})
	return nil
}

func (s *search) warn(path, message, hint string) {
	p := problem.New(problem.Place{File: path}, message, hint)
	p.Severity = problem.Warning
	s.Warn(p)
}

func (s *search) isFolder(path string) bool {
	info, err := s.Disk.Stat(path)
	return err == nil && info.IsDir()
}

func (s *search) skips(c Candidate) bool {
	c.Argument = s.argument
	skip := s.Skip != nil && s.Skip(c)
	s.hasSkipped = s.hasSkipped || skip
	return skip
}

// Wants reports whether a walk reads a file of this name. macOS keeps attributes in "._name" files.
func (f *Finder) Wants(name string) bool {
	return !strings.HasPrefix(name, "._") && slices.ContainsFunc(f.Extensions, func(ext string) bool {
		return strings.HasSuffix(strings.ToLower(name), "."+strings.ToLower(strings.TrimPrefix(ext, ".")))
	})
}

func (s *search) isOutput(folder string) bool {
	if s.output == nil {
		return false
	}
	info, err := s.Disk.Stat(folder)
	return err == nil && os.SameFile(info, s.output)
}
