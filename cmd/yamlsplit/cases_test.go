package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"yamlsplit/internal/testkit"
)

// userCase is a line of testdata/cases: an input on which other tools fail their users.
type userCase struct {
	Name, Input, Encoding string
	Args                  []string
	Before                map[string]string // files to write first
	Earlier               []string          // inputs to run first

	// What is expected, where given.
	Exit             int
	JSON             []any // the values on stdout
	Stdout           *string
	Line             int                // named on stderr
	Mentions, Absent string             // an expression found on stderr; text found nowhere
	Findings         [][2]any           // rule and line
	Files            map[string]*string // all that is left, but for the record
	Count            int                // of files, with portable and distinct names
}

func TestCases(t *testing.T) {
	for _, area := range []string{"read", "split", "terraform", "check"} {
		for _, c := range testkit.Lines[userCase](t, testkit.Read(t, "../../testdata/cases/"+area+".jsonl")) {
			t.Run(area+"/"+c.Name, func(t *testing.T) {
				t.Chdir(t.TempDir())
				writeFiles(t, c.Before)
				for _, input := range c.Earlier {
					invoke(input, c.Args...)
				}
				if c.Encoding == "utf-16-le" {
					c.Input, _ = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(c.Input)
				}
				c.checkOutput(t, invoke(c.Input, c.Args...))
				c.checkFiles(t, readFiles(t, "."))
			})
		}
	}
}

type finding struct {
	Rule, Severity, Key, Source, Message string
	Line                                 int
}

func (c userCase) checkOutput(t *testing.T, got outcome) {
	holds := got.code == c.Exit && (c.Stdout == nil || *c.Stdout == got.stdout) &&
		(c.JSON == nil || reflect.DeepEqual(append([]any{}, testkit.Lines[any](t, []byte(got.stdout))...), c.JSON)) &&
		(c.Line == 0 || strings.Contains(got.stderr, fmt.Sprintf("<stdin>:%d:", c.Line))) &&
		regexp.MustCompile("(?i)"+c.Mentions).MatchString(got.stderr) &&
		(c.Absent == "" || !strings.Contains(got.stdout+got.stderr, c.Absent))
	if c.Findings != nil {
		holds = holds && slices.EqualFunc(c.Findings, testkit.Lines[finding](t, []byte(got.stdout)), func(want [2]any, f finding) bool {
			return want == [2]any{f.Rule, float64(f.Line)}
		})
	}
	if !holds {
		t.Errorf("got %+v", got)
	}
}

func (c userCase) checkFiles(t *testing.T, files map[string]string) {
	delete(files, "out/.yamlsplit")
	portable, distinct := regexp.MustCompile(`^out/[^<>:"/\\|?*]{1,255}$`), map[string]bool{}
	for name, text := range files {
		want, expected := c.Files[name]
		if distinct[strings.ToLower(name)] = true; !portable.MatchString(name) && c.Count > 0 || c.Files != nil && !expected || want != nil && *want != text {
			t.Errorf("%s holds %q", name, text)
		}
	}
	if want := c.Count + len(c.Files); len(distinct) != want {
		t.Errorf("%d files, want %d", len(distinct), want)
	}
}

func writeFiles(t *testing.T, files map[string]string) {
	t.Helper()
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func readFiles(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = string(testkit.Read(t, filepath.Join(dir, name)))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}
