package kustomize

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/repo"
	"yamlsplit/internal/worker"
)

// This file decides what kustomize reads in one run. A kustomization is given as it is written, unless the run
// does without some of its steps or needs marks. It is then written anew, as JSON.

// mode is what a run is for.
type mode uint8

const (
	plain       mode = iota
	verdictOnly      // its objects are not needed
	marked           // each step marks the objects that it writes
	markedOnly       // the same, and a patch that would delete objects only marks them
)

// largestFile bounds a file that a build reads.
const largestFile = 256 << 20

// objectFile and a step's id make the name under which kustomize reads an object.
const objectFile = "yamlsplit-object-"

// jobWriter makes the job for some of a build's steps.
type jobWriter struct {
	*Build
	mode     mode
	included map[*step]bool
	job      job
}

// job returns the run of the first steps of the schedule.
func (b *Build) job(count int, m mode) job {
	w := jobWriter{Build: b, mode: m, included: make(map[*step]bool, count)}
	w.job = job{Folder: b.root.folder, Files: map[string]worker.File{}, IsVerdictOnly: m == verdictOnly}
	w.job.gate = b.builder.tree.GateAt(b.root.folder)
	for _, s := range b.order[:count] {
		w.included[s] = !b.isOff(s)
	}
	b.root.each(func(l *layer) {
		if l == b.root || l.folder != b.root.folder {
			w.addLayer(l)
		}
	})
	return w.job
}

func (w *jobWriter) addLayer(l *layer) {
	w.job.gate = w.job.gate.With(l.folder)
	w.job.Files[l.folder] = worker.File{Target: l.folder, IsFolder: true}
	isWhole := !l.isRewritten && (!w.diagnoses || !l.hasErrors())
	for _, e := range l.entries {
		isWhole = isWhole && w.isWhole(e)
		for _, file := range e.files {
			w.addFile(file, w.builder.tree.Read(file))
		}
	}
	for _, name := range repo.KustomizationNames {
		switch file := filepath.Join(l.folder, name); {
		case isWhole && w.builder.tree.Has(l.folder, name):
			w.addFile(file, w.builder.tree.Read(file))
		case isWhole || name != repo.KustomizationNames[0]:
			w.job.Files[file] = worker.File{Refusal: "it does not exist"}
		default:
			w.addFile(file, w.kustomization(l))
		}
	}
}

// addFile leaves a file with no text for kustomize to ask for.
func (w *jobWriter) addFile(path string, text []byte) {
	if text != nil {
		w.job.Files[path] = worker.File{Target: path, Text: text}
	}
}

// isWhole reports whether an entry is given as it is written.
func (w *jobWriter) isWhole(e *entry) bool {
	steps := w.stepsOf[e]
	isChanged := func(s *step) bool { return !w.included[s] || w.isLenient(s) }
	return w.mode < marked && len(steps) > 0 && !e.isChart() && e.input == nil && !slices.ContainsFunc(steps, isChanged)
}

// isLenient reports whether a merge patch may lack its object, since objects have been left out.
func (b *Build) isLenient(s *step) bool {
	return s.kind == mergePatch && s.target().IsNull() && b.isOpen[s]
}

// kustomization writes a layer as JSON. Its metadata keeps kustomize from calling it empty.
func (w *jobWriter) kustomization(l *layer) []byte {
	values := map[string]string{"metadata": "{}"}
	lists := map[string][]string{}
	if l.IsComponent {
		values["kind"] = quote(types.ComponentKind)
	}
	for _, e := range l.entries {
		for _, v := range w.valuesOf(e, l) {
			if e.isItem {
				lists[v.field] = append(lists[v.field], v.json)
			} else {
				values[v.field] = v.json
			}
		}
	}
	for name, items := range lists {
		values[name] = "[" + strings.Join(items, ",") + "]"
	}
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		pairs = append(pairs, quote(name)+": "+values[name])
	}
	return []byte("{" + strings.Join(pairs, ",\n") + "}")
}

// value is a field of a kustomization, or an item of one.
type value struct{ field, json string }

func (w *jobWriter) valuesOf(e *entry, l *layer) (values []value) {
	if w.isWhole(e) {
		return []value{e.value()}
	}
	for _, s := range w.stepsOf[e] {
		if w.included[s] {
			values = append(values, w.valuesOfStep(s, l)...)
		}
	}
	return values
}

func (e *entry) value() value { return value{e.name, cmp.Or(e.json, toJSON(e.node))} }

func (w *jobWriter) valuesOfStep(s *step, l *layer) []value {
	switch hasMarks := w.mode >= marked; {
	case s.source != nil:
		return w.valuesOfText(s, l)
	case s.isChart() || s.input != nil: // it has no objects
		return nil
	case hasMarks && s.kind == generator:
		return []value{{s.name, toJSON(s.node.With("1", "options", "annotations", s.mark()))}}
	case hasMarks && s.kind == jsonPatch && !s.target().IsNull():
		return []value{{s.name, s.marker()}, s.value()}
	}
	return []value{s.value()}
}

// valuesOfText takes an object or a merge patch.
func (w *jobWriter) valuesOfText(s *step, l *layer) []value {
	s.source.prepare()
	text := s.text
	if w.mode >= marked {
		text = s.markedText
	}
	if text == "" { // kustomize's reader refuses it, and so must the run
		text = "kind: ["
	}
	switch {
	case s.kind == object:
		name := objectFile + strconv.Itoa(s.id)
		w.addFile(filepath.Join(l.folder, name), []byte(text))
		if s.isChart() {
			return []value{{"resources", quote("./" + name)}}
		}
		return []value{{s.name, quote("./" + name)}}
	case w.mode == markedOnly && s.deletes() && s.target().IsNull():
		return nil
	case w.mode == markedOnly && s.deletes():
		return []value{{s.name, s.marker()}}
	case w.isLenient(s):
		return []value{{"patches", s.patchWith(text, s.ownTarget())}}
	case s.name == "patchesStrategicMerge":
		return []value{{s.name, quote(text)}}
	}
	return []value{{s.name, s.patchWith(text, toJSON(s.target()))}}
}

// patchWith returns an entry of "patches" that has the step's options.
func (s *step) patchWith(text, target string) string {
	return fmt.Sprintf(`{"patch":%s,"target":%s,"options":%s}`,
		quote(text), target, toJSON(get(s.entry.node, "options")))
}

// ownTarget selects the object that a merge patch names. With a target, it is no error that there is none.
func (s *step) ownTarget() string {
	id := kube.Identify(s.node)
	exactly := func(text string) string { return quote(regexp.QuoteMeta(text)) }
	return fmt.Sprintf(`{"group":%s,"kind":%s,"name":%s,"namespace":%s}`,
		exactly(id.Group), exactly(id.Kind), exactly(id.Name), exactly(id.Namespace))
}

// start queues a job, unless the same has been started. Several clusters often deploy one folder, and most of a
// change's builds are those of its base too.
func (b *Builder) start(j job, budget *worker.Budget) (wait func() (result, error)) {
	shared := worker.Share(b.pool, j.digest(), func() (result, error) { return b.run(j, budget) })
	return func() (result, error) {
		built, err := shared()
		differs := func(path string) bool { return b.tree.Differs(path) || built.tree.Differs(path) }
		if built.tree != b.tree && slices.ContainsFunc(built.lookedAt, differs) {
			return b.run(j, budget)
		}
		return built, err
	}
}

func (j job) digest() (sum [sha256.Size]byte) {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %t", j.Folder, j.IsVerdictOnly)
	for _, path := range slices.Sorted(maps.Keys(j.Files)) {
		fmt.Fprintf(hash, "%q %d", path, len(j.Files[path].Text))
		hash.Write(j.Files[path].Text)
	}
	return [sha256.Size]byte(hash.Sum(nil))
}

// run does a job at once. It may be called on any goroutine.
func (b *Builder) run(j job, budget *worker.Budget) (result, error) {
	var asked, lookedAt []string
	built, err := buildTask.Run(b.pool, budget, j, func(path string) worker.File {
		lookedAt = append(lookedAt, path)
		target, err := j.gate.Follow(path)
		if err == nil && j.gate.IsFolder(target) {
			return worker.File{Target: target, IsFolder: true}
		}
		text, err := j.gate.ReadUpTo(path, largestFile)
		if err != nil {
			return worker.File{Refusal: err.Error()}
		}
		asked = append(asked, path)
		return worker.File{Target: target, Text: text}
	})
	built.tree = b.tree
	built.asked = asked
	built.lookedAt = lookedAt
	if errors.Is(err, worker.ErrCrashed) {
		built.Failure = err.Error()
		return built, nil
	}
	return built, err
}
