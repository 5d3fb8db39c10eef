package repo

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

// Object is what is kept of an object, to compare it with those of other files.
type Object struct {
	kube.ID
	Place  problem.Place
	Digest uint64

	isClusterScoped bool
	original        string // its name in its file, by which a patch may still find it
}

// Summarise returns false for an object that cannot collide with another.
func Summarise(o *kube.Object) (Object, bool) {
	if !o.IsKubernetes() || !o.IsNamed() || o.Generated || IsForAnotherTool(o) {
		return Object{}, false
	}
	return Object{o.ID, o.Root.Place(), o.Root.Digest(), o.IsClusterScoped(nil), o.Name}, true
}

// Repeat is an object that has the key of one in another file, or of itself if it is listed twice.
type Repeat struct {
	Later, Earlier Object
	// Kustomization is the file that builds both, or "" if they lie in one plain folder.
	Kustomization string
	// At is where to report it: at the later object, or at the line of the kustomization that brings it in.
	At problem.Place
}

// comparison is one search for repeats.
type comparison struct {
	*Tree
	names   map[string]string // of the run's files, as the user wrote them
	objects map[string][]Object
	builds  map[*layer][]Object
	active  map[*layer]bool
	steps   int
	repeats []Repeat
}

// Repeats returns the repeats that are to be reported in the files, which are those of a run. It reads
// any other file that is applied with them. Known has the objects of files that need not be read again.
func (t *Tree) Repeats(files []string, known map[string][]Object) []Repeat {
	c := comparison{
		Tree: t, names: map[string]string{}, objects: map[string][]Object{},
		builds: map[*layer][]Object{}, active: map[*layer]bool{},
	}
	byFolder := map[string][]string{}
	for _, name := range files {
		file := t.Resolve(name)
		c.names[file] = name
		if objects, isKnown := known[name]; isKnown {
			c.objects[file] = objects
		}
		byFolder[filepath.Dir(file)] = append(byFolder[filepath.Dir(file)], file)
	}
	for _, folder := range slices.Sorted(maps.Keys(byFolder)) {
		c.compareBuilds(byFolder[folder])
		c.compareFolder(folder, byFolder[folder])
	}
	return slices.DeleteFunc(c.repeats, func(r Repeat) bool { return c.names[t.Resolve(r.At.File)] == "" })
}

func (c *comparison) name(file string) string { return cmp.Or(c.names[file], c.shown(file)) }

func (c *comparison) objectsOf(file string) []Object {
	objects, known := c.objects[file]
	if !known {
		objects = c.readObjects(file)
		for i := range objects {
			objects[i].Place.File = c.name(file)
		}
		c.objects[file] = objects
	}
	return objects
}

// compareFolder compares the finished files of a folder, in the order of their names.
func (c *comparison) compareFolder(folder string, given []string) {
	if c.folder(folder).has(kustomizationNames...) {
		return
	}
	files := slices.Concat(given, c.neighbours(folder, given))
	slices.Sort(files)
	files = slices.Compact(files)
	if len(files) < 2 {
		return
	}
	first := map[string]Object{}
	for _, file := range slices.DeleteFunc(files, func(file string) bool { return !isSmallFile(file) }) {
		for _, o := range c.objectsOf(file) {
			earlier, isRepeat := first[o.Key()]
			switch {
			case !isRepeat || c.Role(earlier.Place.File) != Finished:
				first[o.Key()] = o
			case earlier.Place.File != o.Place.File && c.role(file) == Finished:
				c.repeats = append(c.repeats, Repeat{Later: o, Earlier: earlier, At: o.Place})
			}
		}
	}
}

// neighbours returns the files that a walk would have read before the named ones. Only
// in a repository do they belong together: elsewhere the folder may be /tmp.
func (c *comparison) neighbours(folder string, given []string) (files []string) {
	root := c.folder(folder).root()
	given = slices.DeleteFunc(slices.Clone(given), func(file string) bool { return len(c.objects[file]) == 0 })
	if root == nil || !slices.ContainsFunc(given, func(file string) bool { return c.named[file] }) {
		return nil
	}
	last := slices.Max(given)
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		file := filepath.Join(folder, entry.Name())
		isWanted := file < last && c.finder.Wants(entry.Name()) && c.ignored.match(file, false) == ""
		if isWanted && c.ignoredByGit(root.path, file, false) == "" {
			files = append(files, file)
		}
	}
	return files
}

// compareBuilds builds every kustomization that holds one of the files of a folder, or is one.
func (c *comparison) compareBuilds(files []string) {
	if !c.isKustomized(files[0]) {
		return
	}
	c.lookAround(files[0])
	var waiting []*layer
	for _, file := range files {
		waiting = append(waiting, c.listedBy[file]...)
		if l := c.layers[filepath.Dir(file)]; l != nil && l.file == file {
			waiting = append(waiting, l)
		}
	}
	seen := map[*layer]bool{}
	for i := 0; i < len(waiting); i++ {
		if l := waiting[i]; !seen[l] {
			seen[l] = true
			c.build(l)
			waiting = append(waiting, l.users...)
		}
	}
}

// isKustomized is a cheap test that spares a run on plain files a walk of the repository.
func (c *comparison) isKustomized(file string) bool {
	return c.folderOf(file).nearest(kustomizationNames...) != nil
}

// build returns the objects of a kustomization, with the keys that they have after it.
func (c *comparison) build(l *layer) []Object {
	objects, known := c.builds[l]
	if !known {
		objects = c.apply(l, nil)
		c.builds[l] = objects
	}
	return objects
}

// mostSteps ends a comparison of builds that list their bases over and over, and so double at each layer. A
// step is one object passing through one layer.
var mostSteps = 2_000_000

// apply adds a layer's objects to those so far, which only a component has, and then renames them all.
func (c *comparison) apply(l *layer, objects []Object) []Object {
	c.steps += 1 + len(objects)
	if c.active[l] || c.steps > mostSteps {
		return nil
	}
	c.active[l] = true
	defer delete(c.active, l)
	first := map[string]Object{}
	for _, o := range objects {
		first[builtKey(o)] = o
	}
	for _, entry := range l.resources {
		listed := c.listed(entry)
		c.steps += len(listed)
		if c.steps > mostSteps {
			return nil
		}
		for _, o := range listed {
			if earlier, isRepeat := first[builtKey(o)]; isRepeat {
				c.addRepeat(l, entry.node.Place(), o, earlier)
			} else {
				first[builtKey(o)] = o
				objects = append(objects, o)
			}
		}
	}
	for _, component := range l.components {
		objects = c.apply(component, objects)
	}
	return c.rename(l, objects)
}

func (c *comparison) listed(entry listing) []Object {
	if entry.layer != nil {
		return c.build(entry.layer)
	}
	return c.objectsOf(entry.file)
}

func builtKey(o Object) string {
	if o.isClusterScoped || o.Namespace == "default" {
		o.Namespace = ""
	}
	return o.Key()
}

func (c *comparison) addRepeat(l *layer, entry problem.Place, later, earlier Object) {
	r := Repeat{Later: later, Earlier: earlier, Kustomization: c.name(l.file), At: later.Place}
	if later.Place == earlier.Place || !c.isKustomized(c.Resolve(later.Place.File)) {
		r.At = entry
		r.At.File = r.Kustomization
	}
	c.repeats = append(c.repeats, r)
}

// rename gives objects a layer's namespace, prefix and suffix. It drops
// those that a patch deletes or renames, since their keys are no longer known.
func (c *comparison) rename(l *layer, objects []Object) (renamed []Object) {
	unknowable := slices.DeleteFunc(slices.Clone(c.edits(l)), func(each change) bool {
		return each.onlyAdds && len(each.field) > 0 || !slices.ContainsFunc(identity, each.field.leadsTo)
	})
	namespace := l.namespace()
	prefix, suffix := l.settings.Get("namePrefix").Text(), l.settings.Get("nameSuffix").Text()
	first := map[string]Object{}
	for _, o := range objects {
		original := kube.ID{Kind: o.Kind, Name: o.original}
		applies := func(each change) bool { return each.matches(o.ID) || each.matches(original) }
		if slices.ContainsFunc(unknowable, applies) {
			continue
		}
		switch {
		case o.Is("", "Namespace"):
			o.Name = cmp.Or(namespace, o.Name)
		case !o.IsCRD() && o.Kind != "APIService":
			o.Name = prefix + o.Name + suffix
		}
		if !o.isClusterScoped {
			o.Namespace = cmp.Or(namespace, o.Namespace)
		}
		if earlier, isRepeat := first[builtKey(o)]; isRepeat {
			c.addRepeat(l, l.settings.Place(), o, earlier)
			continue
		}
		first[builtKey(o)] = o
		renamed = append(renamed, o)
	}
	return renamed
}
