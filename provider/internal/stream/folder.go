package stream

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"yamlsplit/internal/discover"
	"yamlsplit/internal/output/folder"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
)

// findSources returns a file, or the files of a folder and its subfolders.
func findSources(path string) ([]pipeline.Source, error) {
	paths := []string{path}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		if paths, err = subfolders(path); err != nil {
			return nil, err
		}
	}
	finder := discover.Finder{
		Stdin: strings.NewReader(""), Extensions: []string{".yaml", ".yml", ".json"},
		Index: folder.OwnKustomization, Warn: func(*problem.Problem) {},
		Skip: func(c discover.Candidate) bool { return c.Path != c.Argument && isHidden(c.Path) },
	}
	sources, err := finder.Find(paths)
	seen := map[string]bool{} // a kustomization of split's may list the files of a subfolder
	return slices.DeleteFunc(sources, func(source pipeline.Source) bool {
		repeats := seen[source.Name]
		seen[source.Name] = true
		return repeats
	}), err
}

// isHidden is true of such as .terraform and .github.
func isHidden(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }

// subfolders returns the root and the folders below it. It follows links, and takes each folder once.
func subfolders(root string) ([]string, error) {
	var folders []string
	var seen []os.FileInfo
	for queue := []string{root}; len(queue) > 0; queue = queue[1:] {
		path := queue[0]
		info, err := os.Stat(path)
		if err != nil { // a link that leads nowhere may have been a folder, whose objects would be deleted
			return nil, fmt.Errorf("cannot read %s: %w", path, problem.Cause(err))
		}
		isSame := func(other os.FileInfo) bool { return os.SameFile(info, other) }
		if !info.IsDir() || slices.ContainsFunc(seen, isSame) {
			continue
		}
		seen = append(seen, info)
		folders = append(folders, path)
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", path, problem.Cause(err))
		}
		for _, entry := range entries {
			if (entry.IsDir() || entry.Type() == os.ModeSymlink) && !isHidden(entry.Name()) {
				queue = append(queue, filepath.Join(path, entry.Name()))
			}
		}
	}
	return folders, nil
}
