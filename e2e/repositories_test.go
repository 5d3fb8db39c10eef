//go:build e2e

package e2e

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"yamlsplit/internal/testkit"
)

var (
	repositories   = flag.String("repositories", "", "checkouts to plant mistakes in, with commas between them")
	plantCount     = flag.Int("planted", 120, "the mistakes to plant in each repository")
	plantSeed      = flag.Uint64("plant-seed", 1, "chooses those mistakes")
	catalogue      = flag.String("catalogue", "", "a folder of JSON Schemas for check; charts are then broken too")
	serverCRDs     = flag.String("server-crds", "", "a folder of CRDs that only the server is given")
	builtInSchemas = flag.String("kubeconform", "", "compare with kubeconform, given this folder of built-in schemas")
)

// tally counts mistakes by what became of them.
type tally struct{ planted, breaking, caught, inFile, falseErrors, byPipeline int }

func (s tally) String() string {
	text := fmt.Sprintf(
		"of %d mistakes, %d break it; check catches %d of those, %d in the broken file, and fails %d others",
		s.planted, s.breaking, s.caught, s.inFile, s.falseErrors)
	if *builtInSchemas != "" {
		text += fmt.Sprintf("; rendering and kubeconform catch %d", s.byPipeline)
	}
	return text
}

// TestBlindMistakesInRepositories breaks any line of any file, and lets the real tools say if that matters.
func TestBlindMistakesInRepositories(t *testing.T) {
	var total tally
	copies, tools := repositoriesToBreak(t)
	for name, folder := range copies {
		t.Run(name, func(t *testing.T) {
			t.Chdir(folder)
			s := plantMistakes(t, readTree(t, openCourt(t, newServer), tools))
			t.Log(s)
			total = tally{
				total.planted + s.planted, total.breaking + s.breaking, total.caught + s.caught,
				total.inFile + s.inFile, total.falseErrors + s.falseErrors, total.byPipeline + s.byPipeline,
			}
		})
	}
	t.Log(total)
	if total.breaking == 0 || 100*total.caught < 95*total.breaking || 100*total.inFile < 90*total.caught {
		t.Error("check should catch 95% of the breaking mistakes, and 90% of those in the broken file")
	}
	if *builtInSchemas != "" && total.caught <= total.byPipeline {
		t.Error("check should catch more than rendering and kubeconform do")
	}
}

// repositoriesToBreak returns copies of the checkouts or, if none is named, of a tree of our own.
func repositoriesToBreak(t *testing.T) (copies map[string]string, tools toolset) {
	copies, tools = map[string]string{}, toolset{*catalogue, *serverCRDs, *builtInSchemas}
	for path := range strings.FieldsFuncSeq(*repositories, func(r rune) bool { return r == ',' }) {
		copies[filepath.Base(path)] = filepath.Join(t.TempDir(), "copy")
		run(t, "cp", "-R", path, copies[filepath.Base(path)])
	}
	if len(copies) == 0 {
		copies["own"] = t.TempDir()
		for _, file := range txtar.Parse(testkit.Read(t, "testdata/repository.txtar")).Files {
			must(t, os.MkdirAll(filepath.Join(copies["own"], filepath.Dir(file.Name)), 0o700))
			write(t, copies["own"], file.Name, string(file.Data))
		}
		tools.catalogue, tools.serverCRDs = filepath.Join(t.TempDir(), "catalogue"), filepath.Join(t.TempDir(), "crds")
		must(t, os.Rename(filepath.Join(copies["own"], "catalogue"), tools.catalogue))
		must(t, os.Rename(filepath.Join(copies["own"], "server-crds"), tools.serverCRDs))
	}
	return copies, tools
}

func plantMistakes(t *testing.T, tree *tree) (s tally) {
	g := testkit.NewGenerator(*plantSeed)
	files := slices.Sorted(maps.Keys(tree.readers))
	before := map[string][]treeError{} // by the folder that is checked
	count := *plantCount
	if testing.Short() {
		count /= 2
	}
	for s.planted < count && len(files) > 0 {
		file := files[g.IntN(len(files))]
		sound := string(testkit.Read(t, file))
		broken, how := breakLine(g, sound)
		if broken == sound {
			continue
		}
		s.planted++
		folder := tree.folderToCheck(file)
		if _, isKnown := before[folder]; !isKnown {
			before[folder] = tree.errorsIn(folder)
		}
		write(t, ".", file, broken)
		v := tree.judge(file)
		isOld := func(e treeError) bool { return slices.Contains(before[folder], e) }
		added := slices.DeleteFunc(tree.errorsIn(folder), isOld)
		write(t, ".", file, sound)
		if v.pipelineFails {
			s.byPipeline++
		}
		switch {
		case v.reason == "" && v.isSure && slices.ContainsFunc(added, treeError.isForTheServer):
			s.falseErrors++
			t.Logf("harmless, but an error: %s:%s: %v", file, how, added[0])
		case v.reason == "":
		case len(added) == 0:
			s.breaking++
			t.Logf("missed (the pipeline catches it: %t): %s:%s: %.300s", v.pipelineFails, file, how, v.reason)
		case slices.ContainsFunc(added, func(e treeError) bool { return e.File == file }),
			folder != "." && strings.HasSuffix(file, "values.yaml"): // a wrong value stands at its template
			s.breaking++
			s.caught++
			s.inFile++
		default:
			s.breaking++
			s.caught++
			t.Logf("in another file: %s:%s: %v", file, how, added[0])
		}
	}
	return s
}

// treeError has no line, since a mistake moves those below it.
type treeError struct{ File, Severity, Rule, Message string }

// isForTheServer reports whether the tools should agree. Of a repeated key, they drop one value.
func (e treeError) isForTheServer() bool {
	return e.Rule != "duplicate-key" && !slices.Contains(strings.Split(beyondTheServer, ","), e.Rule)
}

// folderToCheck is the whole tree, or only the chart that has a file: rendering all the others would take minutes.
func (tr *tree) folderToCheck(file string) string {
	if u := tr.readers[file][0]; u.isChart {
		return u.path
	}
	return "."
}

func (tr *tree) errorsIn(folder string) []treeError {
	t, args := tr.t, []string{"check", "-r", folder, "--format", "json"}
	if tr.catalogue != "" {
		args = append(args, "--helm", "--schema-location", tr.catalogue)
	}
	command := exec.Command("yamlsplit", args...)
	out, _ := command.Output()
	if command.ProcessState.ExitCode() > 1 {
		t.Errorf("check could not run: exit %d", command.ProcessState.ExitCode())
	}
	return slices.DeleteFunc(testkit.Lines[treeError](t, out), func(e treeError) bool { return e.Severity != "error" })
}

// lineParts is a line's indentation with its dashes, its key with the colon, and the rest.
var lineParts = regexp.MustCompile(`^([ -]*)([^\s:#]+:(?: +|$))?(.*)$`)

// breakLine makes a slip in any line that is not blank or a comment. It knows nothing of what the line means.
func breakLine(g *testkit.Generator, text string) (broken, how string) {
	lines := strings.Split(text, "\n")
	i := g.IntN(len(lines))
	line := lines[i]
	if content := strings.TrimSpace(line); content == "" || content[0] == '#' {
		return text, ""
	}
	parts := lineParts.FindStringSubmatch(line)
	indent, key, value := parts[1], parts[2], parts[3]
	name, colon, _ := strings.Cut(key, ":")
	slips := []string{
		"", line + "\n" + line, "  " + line, strings.TrimPrefix(line, "  "), strings.Replace(line, "- ", "  ", 1),
	}
	if key != "" {
		misspelt := indent + misspell(g, name) + ":" + colon + value
		slips = append(slips, misspelt, misspelt, indent+name+" "+value, indent+name+":"+value)
	}
	if value != "" {
		misspelt := indent + key + misspell(g, value)
		other := []string{"8080", "true", "1.10", "yes", `"80"`, "Not_Valid", "[a]", ""}[g.IntN(8)]
		slips = append(slips, misspelt, misspelt, indent+key+other)
	}
	lines[i] = slips[g.IntN(len(slips))]
	return strings.Join(lines, "\n"), fmt.Sprintf("%d: %.60q to %.60q", i+1, line, lines[i])
}
