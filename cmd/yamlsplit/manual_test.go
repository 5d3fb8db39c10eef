//go:build unix

package main

import (
	"cmp"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"yamlsplit/internal/check/rule"
	"yamlsplit/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite the output in the manual and in the transcripts")

// TestManual runs the console blocks of each page in a folder of its own.
// "$ cat NAME", for a file that does not exist yet, makes it from the lines below.
func TestManual(t *testing.T) {
	pages, _ := filepath.Glob(filepath.Join(testkit.Root(), "docs", "*.md"))
	block := regexp.MustCompile("(?s)```console\n.*?```\n")
	example := regexp.MustCompile("(?m)^\\$ (.*)\n((?:(?:[^$`\n].*)?\n)*)")
	for _, page := range append(pages, filepath.Join(testkit.Root(), "README.md")) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			text := string(testkit.Read(t, page))
			t.Chdir(t.TempDir())
			shop := testkit.Read(t, filepath.Join(testkit.Root(), "testdata", "shop.yaml"))
			writeFiles(t, map[string]string{"testdata/shop.yaml": string(shop)})
			fresh := block.ReplaceAllStringFunc(text, func(transcript string) string {
				return example.ReplaceAllStringFunc(transcript, func(shown string) string {
					parts := example.FindStringSubmatch(shown)
					return "$ " + parts[1] + "\n" + runExample(t, parts[1], parts[2])
				})
			})
			if *update {
				writeFiles(t, map[string]string{page: fresh})
			}
		})
	}
}

func runExample(t *testing.T, command, want string) string {
	if name, isCat := strings.CutPrefix(command, "cat "); isCat {
		if _, err := os.Stat(name); err != nil {
			writeFiles(t, map[string]string{name: want})
		}
	}
	if lacksHelm(strings.Fields(command)) {
		return want
	}
	got, _ := exec.Command("sh", "-c", command).CombinedOutput() // some examples fail on purpose
	if string(got) != want && !*update {
		t.Errorf("$ %s\n%s\nThe page has:\n%s", command, got, want)
	}
	return string(got)
}

func TestEveryRuleHasAnExample(t *testing.T) {
	page := string(testkit.Read(t, "../../docs/checks.md"))
	for _, rule := range rule.Names() {
		if !strings.Contains(page, "\n| `"+rule+"` | ") || !strings.Contains(page, " ["+rule+"]\n") {
			t.Errorf("docs/checks.md does not describe and show %s", rule)
		}
	}
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	t.Chdir(testkit.Root())
	pages, _ := filepath.Glob("docs/*.md")
	link, notInAnchor := regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`), regexp.MustCompile(`[^\w\n #-]`)
	for _, page := range append(pages, "README.md", "CHANGELOG.md") {
		for _, match := range link.FindAllStringSubmatch(string(testkit.Read(t, page)), -1) {
			text, err := os.ReadFile(filepath.Join(filepath.Dir(page), cmp.Or(match[1], filepath.Base(page))))
			headings := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(string(text)), ""), " ", "-")
			if err != nil || match[2] != "" && !strings.Contains(headings, "#-"+match[2]+"\n") {
				t.Errorf("%s has the broken link %s", page, match[0])
			}
		}
	}
}

func TestTheVersionIsTheChangelogs(t *testing.T) {
	if !strings.HasPrefix(string(testkit.Read(t, "../../CHANGELOG.md")), "# Changelog\n\n## "+latestRelease+"\n") {
		t.Errorf("the changelog does not begin with %s", latestRelease)
	}
}
