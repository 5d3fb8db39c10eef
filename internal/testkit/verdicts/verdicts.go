// Package verdicts owns a record of what real API servers made of small objects. The
// unit tests hold the rule table to the record, and the e2e tests hold the record to the servers.
package verdicts

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

//go:embed verdicts.txt
var creations string

//go:embed updates.txt
var updates string

// Verdict is what a server made of an object.
type Verdict byte

// The verdicts, as the head of verdicts.txt explains them.
const (
	Accepted   Verdict = '.'
	Dropped    Verdict = 'd'
	Refused    Verdict = 'x'
	NotServed  Verdict = '-'
	Unrecorded Verdict = '?'
)

// IsGiven reports whether a server has judged the object.
func (v Verdict) IsGiven() bool { return v != NotServed && v != Unrecorded }

// Case is an object, and the verdict of each of the record's releases.
type Case struct {
	Line     int
	Object   string // in YAML
	Old      string // the object that it is applied over, in a record of updates
	Verdicts []Verdict
}

// Record is the content of verdicts.txt or of updates.txt.
type Record struct {
	Releases []string
	Cases    []Case

	text string
}

// Read returns the record of new objects.
func Read() Record { return Parse(creations) }

// ReadUpdates returns the record of updates.
func ReadUpdates() Record { return Parse(updates) }

// Parse reads a text that has a record's layout.
func Parse(text string) Record {
	r := Record{text: text}
	var outer, frame string
	for i, line := range strings.Split(text, "\n") {
		switch word, rest, _ := strings.Cut(line, " "); word {
		case "", "#":
		case "releases":
			r.Releases = strings.Fields(rest)
		case "=":
			outer, frame = rest, rest
		case "==":
			frame = strings.Replace(outer, "@", rest, 1)
		default:
			c := Case{Line: i + 1, Verdicts: []Verdict(word)}
			if old, changed, isUpdate := strings.Cut(rest, "=>"); isUpdate {
				c.Old = inFrame(frame, old)
				rest = changed
			}
			c.Object = inFrame(frame, rest)
			r.Cases = append(r.Cases, c)
		}
	}
	return r
}

func inFrame(frame, fields string) string {
	return Manifest(repeated(strings.Replace(frame, "@", strings.TrimSpace(fields), 1)))
}

// Text returns the record's file with its verdicts.
func (r Record) Text() string {
	lines := strings.Split(r.text, "\n")
	for _, c := range r.Cases {
		lines[c.Line-1] = string(c.Verdicts) + lines[c.Line-1][len(c.Verdicts):]
	}
	return strings.Join(lines, "\n")
}

// Manifest takes an object as "APIVERSION KIND FIELDS", and names it unless the fields do.
func Manifest(object string) string {
	words := strings.SplitN(object, " ", 3)
	if !strings.HasPrefix(words[2], "metadata") {
		words[2] = "metadata: {name: a}, " + words[2]
	}
	return fmt.Sprintf("{apiVersion: %s, kind: %s, %s}", words[0], words[1], words[2])
}

var repetition = regexp.MustCompile(`<(\d+)([^>]+)>`)

func repeated(object string) string {
	return repetition.ReplaceAllStringFunc(object, func(match string) string {
		parts := repetition.FindStringSubmatch(match)
		count, _ := strconv.Atoi(parts[1]) // it is all digits
		if parts[2][0] != ' ' {
			return strings.Repeat(parts[2], count)
		}
		items := slices.Repeat(parts[2:], count)
		for i := range items {
			items[i] = strings.ReplaceAll(items[i], "#", strconv.Itoa(i+1))
		}
		return strings.Join(items, ",")
	})
}
