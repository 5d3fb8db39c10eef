package check

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/repo"
	"yamlsplit/internal/split"
)

// readAgain checks the text that the first pass could not see as YAML.
func (r *run) readAgain(in pipeline.Options) error {
	in.AllowEmpty = true
	in.Progress = func(int) {}
	if err := r.readPastVariables(in); err != nil {
		return err
	}
	return r.readInlinePatches(in)
}

// readPastVariables reads again the files whose syntax a variable may have broken, as in [${PORT}].
func (r *run) readPastVariables(in pipeline.Options) error {
	in.Sources = nil
	before := syntaxErrors(r.findings)
	for _, name := range r.fileNames {
		if before[name] == 0 {
			continue
		}
		if readable := repo.ReadPastVariables(name); readable != nil {
			in.Sources = append(in.Sources, r.files[name].WithText(readable))
		}
	}
	if len(in.Sources) == 0 {
		return nil
	}
	second, err := read(in, r.Options)
	after := syntaxErrors(second.findings)
	hasHelped := func(file string) bool { return second.isFile(file) && after[file] < before[file] }
	r.findings = slices.DeleteFunc(r.findings, func(f finding) bool { return hasHelped(f.File) })
	for _, f := range second.findings {
		if hasHelped(f.File) {
			if strings.Contains(f.Excerpt.Before+f.Excerpt.After, "$") {
				f.Excerpt = problem.Excerpt{} // it is not what the file says
			}
			r.findings = append(r.findings, f)
		}
	}
	maps.Copy(r.ignored, second.ignored)
	return err
}

func syntaxErrors(findings []finding) map[string]int {
	byFile := map[string]int{}
	for _, f := range findings {
		if f.Rule == problem.Syntax {
			byFile[f.File]++
		}
	}
	return byFile
}

func (r *run) readInlinePatches(in pipeline.Options) error {
	if len(r.inline) == 0 {
		return nil
	}
	in.Sources = r.inline
	options := r.Options
	options.Disabled = append(slices.Clip(r.Disabled), duplicateResource, missingFile)
	patches, err := read(in, options)
	for _, f := range patches.findings {
		if f.flaw != nil || f.Rule == problem.Syntax {
			f.isInline = true
			if f.flaw == nil {
				f.Excerpt = problem.Excerpt{} // a JSON patch does not say whether it is for a Secret
			}
			r.findings = append(r.findings, f)
		}
	}
	maps.Copy(r.ignored, patches.ignored)
	return err
}

// inlinePatches returns the patches that a kustomization, or Flux's Kustomization, has under "|".
// Each is padded so that its lines and columns are those of the file.
func inlinePatches(o *kube.Object) (texts [][]byte) {
	doc := o.Document()
	var patches []document.Node
	if o.Is("kustomize.toolkit.fluxcd.io", "Kustomization") {
		patches = repo.InlinePatches(o.Root.Get("spec"))
	} else if repo.IsKustomization(doc.File, o.Root) {
		patches = repo.InlinePatches(o.Root)
	}
	for _, patch := range patches {
		if source := doc.Text[patch.Offset():]; source[0] == '|' {
			_, body := split.CutLine(source)
			texts = append(texts, inPlace(patch.Bytes(), patch.Place().Line, indentOf(body)))
		}
	}
	return texts
}

// indentOf returns the spaces before the first character of a text.
func indentOf(text []byte) []byte {
	start := len(text) - len(bytes.TrimLeft(text, " \r\n"))
	return text[split.LineStart(text, start):start]
}

func inPlace(text []byte, linesAbove int, indent []byte) []byte {
	placed := bytes.Repeat([]byte("\n"), linesAbove)
	for line := range bytes.Lines(text) {
		if !bytes.HasPrefix(line, []byte("---")) {
			placed = append(placed, indent...)
		}
		placed = append(placed, line...)
	}
	return placed
}
