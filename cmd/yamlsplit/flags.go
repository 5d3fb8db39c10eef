package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
)

// choice is a flag that takes one of a few words. The first is the default.
type choice struct {
	value *string
	words []string
}

func choiceVar(flags *pflag.FlagSet, value *string, name, usage string, words ...string) {
	*value = words[0]
	flags.Var(choice{value, words}, name, usage+": "+strings.Join(words, ", "))
}

func (c choice) String() string { return *c.value }
func (choice) Type() string     { return "NAME" }

func (c choice) Set(word string) error {
	if !slices.Contains(c.words, word) {
		return fmt.Errorf("choose one of %s", strings.Join(c.words, ", "))
	}
	*c.value = word
	return nil
}

// byteSize is a flag for a document's size.
type byteSize int

func (s *byteSize) String() string { return strings.ReplaceAll(problem.Size(int(*s)), " ", "") }
func (*byteSize) Type() string     { return "SIZE" }

func (s *byteSize) Set(text string) error {
	units := map[string]float64{"": 1, "k": 1e3, "m": 1e6, "g": 1e9, "ki": 1 << 10, "mi": 1 << 20, "gi": 1 << 30}
	text = strings.TrimSuffix(strings.ToLower(text), "b")
	digits := strings.TrimRight(text, "kmgi")
	n, _ := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if size := n * units[text[len(digits):]]; size >= 1 && size <= document.MaxSize {
		*s = byteSize(size)
		return nil
	}
	return errors.New("write a size such as 500000, 10MB or 512MiB, up to 1GiB")
}

// givenString is a flag that tells its default from the same text on the command line or in a config file.
// Only the latter is stored in given.
type givenString struct{ value, given *string }

func (s givenString) String() string { return *s.value }
func (s givenString) Type() string   { return "string" }

func (s givenString) Set(text string) error {
	*s.value = text
	*s.given = text
	return nil
}
