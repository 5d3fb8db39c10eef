package main

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"log"
	"maps"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
)

// The releases before that of go.mod, whose source says when each field came and went.
const oldest, previous = 16, 36

var modulesWithHistory = []string{"k8s.io/api", "k8s.io/apiextensions-apiserver"}

// structs holds the structs of one package in one release, by name.
type structs map[string]*ast.StructType

// history holds a package's structs by import path, and then by release.
type history map[string]map[int]structs

// lifetimes returns the first release that has each of a struct's fields, unless all do, and the
// first that lacks each field that is gone. A release that lacks the whole struct does not count.
func (h history) lifetimes(typ reflect.Type, current []string) (added, removed map[string]int) {
	added, removed = map[string]int{}, map[string]int{}
	releases := h.read(typ.PkgPath())
	for _, release := range slices.Sorted(maps.Keys(releases)) {
		fields, ok := releases[release].fieldsOf(typ.Name())
		if !ok {
			continue
		}
		for _, name := range current {
			if !slices.Contains(fields, name) {
				added[name] = release + 1
			}
		}
		for _, name := range fields {
			if !slices.Contains(current, name) {
				removed[name] = release + 1
			}
		}
	}
	return added, removed
}

// fieldsOf returns the JSON names of a struct's fields, with those of the structs that it embeds.
func (s structs) fieldsOf(name string) (fields []string, ok bool) {
	structure, ok := s[name]
	if !ok {
		return nil, false
	}
	for _, field := range structure.Fields.List {
		var tag reflect.StructTag
		if field.Tag != nil {
			tag = reflect.StructTag(strings.Trim(field.Tag.Value, "`"))
		}
		jsonName, _, _ := strings.Cut(tag.Get("json"), ",")
		embedded, isLocal := field.Type.(*ast.Ident)
		switch {
		case jsonName == "-":
		case jsonName != "":
			fields = append(fields, jsonName)
		case isLocal:
			inner, _ := s.fieldsOf(embedded.Name)
			fields = append(fields, inner...)
		default: // TypeMeta is the only struct that is embedded from another package
			fields = append(fields, "apiVersion", "kind")
		}
	}
	return fields, true
}

func (h history) read(importPath string) map[int]structs {
	if releases, ok := h[importPath]; ok {
		return releases
	}
	h[importPath] = map[int]structs{}
	for _, module := range modulesWithHistory {
		folder, isWithin := strings.CutPrefix(importPath, module+"/")
		for release := oldest; isWithin && release <= previous; release++ {
			h[importPath][release] = readStructs(filepath.Join(download(module, release), folder))
		}
	}
	return h[importPath]
}

func readStructs(folder string) structs {
	found := structs{}
	paths, _ := filepath.Glob(filepath.Join(folder, "types*.go")) // the pattern is sound
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			log.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.TypeSpec); ok {
				if structure, ok := spec.Type.(*ast.StructType); ok {
					found[spec.Name.Name] = structure
				}
			}
		}
	}
	return found
}

var downloaded = map[string]string{}

// download returns the folder of a module as it was in a release.
func download(module string, release int) string {
	version := fmt.Sprintf("%s@v0.%d.0", module, release)
	if release == 16 { // its first patch with such a tag
		version = module + "@v0.16.4"
	}
	if downloaded[version] == "" {
		answer, err := exec.Command("go", "mod", "download", "-json", version).Output()
		var found struct{ Dir string }
		if err != nil || json.Unmarshal(answer, &found) != nil {
			log.Fatalf("cannot download %s: %v %s", version, err, answer)
		}
		downloaded[version] = found.Dir
	}
	return downloaded[version]
}
