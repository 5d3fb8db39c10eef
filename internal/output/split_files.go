package output

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/naming"
	"yamlsplit/internal/output/folder"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
)

// spooled is a document whose text waits in the spool.
type spooled struct {
	naming.Candidate
	part
	place  problem.Place
	stored *io.SectionReader
	end    string
}

// Folder reads the whole input, and only then brings the folder up to date.
func (s Split) Folder(target folder.Target, in *pipeline.Options) (folder.Changes, error) {
	var store spool
	defer store.close()
	byFolder := map[string][]*spooled{}
	stage := s.stage(true)
	stage.Emit = func(item *pipeline.Item[part]) error {
		text := takeText(item)
		stored, err := store.add(text)
		distinct := cmp.Or(item.Value.fingerprint, item.Key)
		candidate := naming.Candidate{ID: item.ID, Number: item.Number, Distinct: distinct, Hook: item.Hook}
		if item.IsNullItem {
			item.Value.path = item.Key + s.extension()
		}
		d := &spooled{candidate, item.Value, item.Place, stored, lineEnd(text)}
		byFolder[item.Folder] = append(byFolder[item.Folder], d)
		return err
	}
	if err := pipeline.Run(in, stage); err != nil {
		return folder.Changes{}, err
	}
	if in.Locate == nil && len(byFolder) == 0 { // it may still get a kustomization
		byFolder[""] = nil
	}
	var files []folder.File
	for _, name := range slices.Sorted(maps.Keys(byFolder)) {
		own, err := s.files(byFolder[name])
		if err != nil {
			return folder.Changes{}, err
		}
		for _, f := range own {
			f.Name = path.Join(name, f.Name)
			f.Deployment = name
			files = append(files, f)
		}
	}
	for _, source := range in.Sources {
		if source.Info != nil {
			target.Inputs = append(target.Inputs, source.Info)
		}
	}
	return target.Update(files)
}

func (s Split) files(documents []*spooled) (files []folder.File, err error) {
	groups := s.name(documents)
	for _, group := range groups {
		files = append(files, s.file(group))
	}
	if !s.Kustomization {
		return files, nil
	}
	resources := resourceList{json: s.JSON, seen: map[kube.ID]problem.Place{}}
	for i, group := range groups {
		if err := resources.add(files[i].Name, group); err != nil {
			return nil, err
		}
	}
	return append(files, folder.Kustomization(resources.names)), nil
}

func (s Split) extension() string {
	if s.JSON {
		return ".json"
	}
	return ".yaml"
}

// name gives every document its path, and gathers those that are one file where letter case is ignored.
func (s Split) name(documents []*spooled) (groups [][]*spooled) {
	if s.Template == nil {
		pathless := slices.DeleteFunc(slices.Clone(documents), func(d *spooled) bool { return d.path != "" })
		candidates := make([]naming.Candidate, len(pathless))
		for i, d := range pathless {
			candidates[i] = d.Candidate
		}
		for i, name := range naming.DefaultNames(candidates, s.extension()) {
			pathless[i].path = name
		}
	}
	index := make(map[string]int, len(documents))
	for _, d := range documents {
		d.path = cmp.Or(d.path, naming.Numbered(d.Number)+s.extension())
		folded := naming.Fold(d.path)
		if _, known := index[folded]; !known {
			index[folded] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[folded]] = append(groups[index[folded]], d)
	}
	return groups
}

func (s Split) file(group []*spooled) folder.File {
	first := slices.MinFunc(group, func(a, b *spooled) int { return strings.Compare(a.path, b.path) })
	f := folder.File{Name: first.path}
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
		f.Parts = append(f.Parts, d.stored)
		f.Private = f.Private || d.secret
		// A Kustomization, or the server's answer to a failed request, has a kind and no name.
		f.Objects = f.Objects || d.IsKubernetes() && d.IsNamed()
	}
	return f
}
