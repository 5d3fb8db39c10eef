package split_test

import (
	"bytes"
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"

	"yamlsplit/internal/split"
	"yamlsplit/internal/testkit"
)

func readAll(r io.Reader, limit int) (pieces []split.Piece, err error) {
	for s := split.New(r, limit); ; {
		p, err := s.Next()
		if errors.Is(err, io.EOF) {
			return pieces, nil
		}
		if err != nil {
			return pieces, err
		}
		pieces = append(pieces, p)
	}
}

func contents(t *testing.T, input string) (found []string) {
	t.Helper()
	pieces, err := readAll(strings.NewReader(input), 1<<20)
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range pieces {
		if p.IsDocument() {
			found = append(found, string(p.Text[p.Start:p.End]))
		}
	}
	return found
}

var boundaries = map[string][]string{
	"":                                  nil,
	"# only a comment\n":                nil,
	"a: 1\n---\nb: 2":                   {"a: 1\n", "b: 2"},
	"a: 1\n--- # c\nb: 2\n":             {"a: 1\n", "b: 2\n"},
	"a: 1\r\n---\t\r\nb: 2\r\n":         {"a: 1\r\n", "b: 2\r\n"},
	"a: 1\r---\rb: 2\r":                 {"a: 1\r", "b: 2\r"},
	"a: |\n  ---\n":                     {"a: |\n  ---\n"},
	"a: 'x\n-----BEGIN\n'\n":            {"a: 'x\n-----BEGIN\n'\n"},
	"a: 1\n...\nb: 2\n":                 {"a: 1\n", "b: 2\n"},
	"%YAML 1.2\n--- x\n":                {"x\n"},
	"---\n---\n":                        {"", ""},
	"a: 1\n\uFEFF---\nb: 2\n":           {"a: 1\n", "b: 2\n"},
	"{\"a\":1}{\"b\":\"}\"}\n[2]\n":     {`{"a":1}`, "{\"b\":\"}\"}\n", "[2]\n"},
	"1.2.3\n1.2.4\n":                    {"1.2.3\n1.2.4\n"},
	"1\n\"two\"\nnull\n":                {"1\n", "\"two\"\n", "null\n"},
	"{\"a\": 1}: key\n":                 {"{\"a\": 1}: key\n"},
	"{\"a\":1}\n{\"b\":\n{\"c\":3}\n--": {"{\"a\":1}\n", "{\"b\":\n", "{\"c\":3}\n", "--"},
}

func TestBoundaries(t *testing.T) {
	for input, want := range boundaries {
		if got := contents(t, input); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", input, got, want)
		}
	}
}

func TestSuiteDocumentCounts(t *testing.T) {
	valid := 0
	for _, c := range testkit.Suite(t) {
		if !c.Valid {
			continue
		}
		valid++
		if len(contents(t, c.YAML)) != c.Documents {
			t.Errorf("%s: got %q, want %d documents", c.ID, contents(t, c.YAML), c.Documents)
		}
	}
	if valid != 308 {
		t.Errorf("%d valid cases, want 308", valid)
	}
}

func TestUTF16(t *testing.T) {
	var little, big []byte
	for _, unit := range utf16.Encode([]rune("\uFEFFa: 😀\n---\nb: é\n")) {
		little, big = append(little, byte(unit), byte(unit>>8)), append(big, byte(unit>>8), byte(unit))
	}
	for _, input := range [][]byte{little, big} {
		if got := contents(t, string(input)); !slices.Equal(got, []string{"a: 😀\n", "b: é\n"}) {
			t.Errorf("got %q", got)
		}
	}
}

// chunked reads in pieces whose sizes come from next.
type chunked struct {
	io.Reader
	next func() int
}

func (c chunked) Read(p []byte) (int, error) { return c.Reader.Read(p[:min(len(p), c.next())]) }

// checkCover compares the pieces with the input: they are all of it, in order and in
// place, however the reads are cut.
func checkCover(t *testing.T, input string, next func() int) {
	t.Helper()
	whole, err := readAll(strings.NewReader(input), len(input)+1)
	if err != nil {
		t.Fatalf("%q: %v", input, err)
	}
	var joined []byte
	for _, p := range whole {
		line := 1 + strings.Count(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(joined)), "\n")
		if p.Line != line || p.Start > p.End || p.End > len(p.Text) || p.Marker > p.Start {
			t.Fatalf("%q: the piece on line %d is %+v", input, line, p)
		}
		joined = append(joined, p.Text...)
	}
	if string(joined) != input {
		t.Fatalf("the pieces of %q make %q", input, joined)
	}
	if cut, err := readAll(chunked{strings.NewReader(input), next}, len(input)+1); err != nil ||
		!reflect.DeepEqual(cut, whole) {
		t.Fatalf("%q: short reads give other pieces (%v)", input, err)
	}
}

func TestPiecesCoverTheInput(t *testing.T) {
	g := testkit.NewGenerator(1)
	for range 3000 {
		input := ""
		for range g.IntN(8) {
			input += g.Pick(g.Document(), "---\n", "--- # c\r\n", "---", "...\n", "%YAML 1.2\n", "# c\n", split.BOM,
				`{"a":[1,"\""]}`, "12\n", "\n", "\r")
		}
		if g.IntN(3) == 0 {
			input = g.Damage(input)
		}
		checkCover(t, input, func() int { return 1 + g.IntN(20) })
	}
}

func FuzzSplitter(f *testing.F) {
	for input := range boundaries {
		f.Add(input, uint8(0))
	}
	f.Fuzz(func(t *testing.T, input string, size uint8) {
		if strings.HasPrefix(input, "\xFF\xFE") || strings.HasPrefix(input, "\xFE\xFF") {
			t.Skip("UTF-16 is decoded first")
		}
		checkCover(t, input, func() int { return 1 + int(size) })
	})
}

func TestADocumentComesOutWithoutAnotherRead(t *testing.T) {
	for _, input := range []string{"a: 1\n---\n", "a: 1\n...\n", "{\"a\":1}\n"} {
		stalled := io.MultiReader(strings.NewReader(input), iotest.ErrReader(errors.New("read again")))
		if p, err := split.New(stalled, 100).Next(); err != nil || !p.IsDocument() {
			t.Errorf("%q: %v", input, err)
		}
	}
}

func TestAReadErrorDoesNotEndADocument(t *testing.T) {
	broken := errors.New("broken")
	pieces, err := readAll(io.MultiReader(strings.NewReader("a: 1\n---\nb: 2\n"), iotest.ErrReader(broken)), 100)
	if len(pieces) != 1 || !errors.Is(err, broken) {
		t.Errorf("got %d pieces and %v", len(pieces), err)
	}
}

func TestALargeDocumentIsRefusedEarly(t *testing.T) {
	input := bytes.NewReader(bytes.Repeat([]byte("- item\n"), 1<<20))
	if _, err := readAll(input, 1000); !errors.Is(err, split.ErrTooLarge) || input.Len() < 6<<20 {
		t.Errorf("got %v with %d bytes unread", err, input.Len())
	}
	if pieces, err := readAll(strings.NewReader("a: 12345\n---\nb: 1\n"), 9); len(pieces) != 2 || err != nil {
		t.Errorf("at the limit: got %d pieces and %v", len(pieces), err)
	}
}

func TestIndexDashedLine(t *testing.T) {
	for text, want := range map[string]int{"": -1, "---\n": -1, "a ---\n...\n--": -1, "a---\n----b": 5} {
		if got := split.IndexDashedLine([]byte(text)); got != want {
			t.Errorf("%q: got %d, want %d", text, got, want)
		}
	}
}
