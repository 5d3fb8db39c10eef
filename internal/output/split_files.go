package output

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"yamlsplit/internal/emit"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/naming"
	"yamlsplit/internal/output/folder"
	"yamlsplit/internal/pipeline"
)

// spooled is a document whose text waits in the spool.
type spooled struct {
	naming.Candidate
	part
	text *io.SectionReader
	end  string
}

// Folder reads the whole input, and only then brings the folder up to date.
func (s Split) Folder(target folder.Target, in *pipeline.Options) (folder.Changes, error) {
	var store spool
	defer store.close()
	var documents []*spooled
	stage := s.stage(true)
	stage.Emit = func(item *pipeline.Item[part]) error {
		text := takeText(item)
		stored, err := store.add(text)
		candidate := naming.Candidate{ID: item.ID, Number: item.Number, Distinct: cmp.Or(item.Value.fingerprint, item.Key)}
		documents = append(documents, &spooled{candidate, item.Value, stored, lineEnd(text)})
		return err
	}
	if err := pipeline.Run(in, stage); err != nil {
		return folder.Changes{}, err
	}

	var files []folder.File
	var resources []string
	for _, group := range s.name(documents) {
		files = append(files, s.file(group))
		if slices.ContainsFunc(group, func(d *spooled) bool { return d.IsKubernetes() }) {
			resources = append(resources, files[len(files)-1].Name)
		}
	}
	if s.Kustomization {
		files = append(files, kustomization(resources))
	}
	for _, source := range in.Sources {
		if source.Info != nil {
			target.Inputs = append(target.Inputs, source.Info)
		}
	}
	return target.Update(files)
}

// name gives every document its path, and gathers those that are one file where letter case is ignored.
func (s Split) name(documents []*spooled) (groups [][]*spooled) {
	extension := ".yaml"
	if s.JSON {
		extension = ".json"
	}
	if s.Template == nil {
		candidates := make([]naming.Candidate, len(documents))
		for i, d := range documents {
			candidates[i] = d.Candidate
		}
		for i, name := range naming.DefaultNames(candidates, extension) {
			documents[i].path = name
		}
	}
	index := make(map[string]int, len(documents))
	for _, d := range documents {
		d.path = cmp.Or(d.path, naming.Numbered(d.Number)+extension)
		folded := naming.Fold(d.path)
		if _, known := index[folded]; !known {
			index[folded], groups = len(groups), append(groups, nil)
		}
		groups[index[folded]] = append(groups[index[folded]], d)
	}
	return groups
}

func (s Split) file(group []*spooled) folder.File {
	f := folder.File{Name: slices.MinFunc(group, func(a, b *spooled) int { return strings.Compare(a.path, b.path) }).path}
	if s.Number {
		slices.SortStableFunc(group, func(a, b *spooled) int { return kube.CompareKinds(a.Kind, b.Kind) })
		dir, base := path.Split(f.Name)
		f.Name = dir + naming.Portable(fmt.Sprintf("%02d-%s", kube.InstallRank(group[0].Kind), base))
	}
	for i, d := range group {
		if i > 0 {
			f.Parts = append(f.Parts, folder.Text(s.separator(group[i-1].end, d.part)))
		} else if s.LeadingMarker && !d.hasMarker {
			f.Parts = append(f.Parts, folder.Text(strings.TrimPrefix(s.separator(d.end, d.part), "\n")))
		}
		f.Parts, f.Private = append(f.Parts, d.text), f.Private || d.secret
	}
	return f
}

func kustomization(resources []string) folder.File {
	text := []byte("apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources:")
	if len(resources) == 0 {
		text = append(text, " []"...)
	}
	slices.Sort(resources)
	for _, name := range resources {
		text = emit.YAMLString(append(text, "\n- "...), []byte(name))
	}
	return folder.File{Name: "kustomization.yaml", Parts: []*io.SectionReader{folder.Text(string(text) + "\n")}}
}
