package main

import (
	"cmp"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"log"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// source is what a package's comments and constants state, which reflection cannot see.
type source struct {
	markers   map[string]markers  // by "Type" and by "Type.Field"
	constants map[string][]string // by type
	// incomplete holds the types that take a constant from elsewhere. Their choices are left to rules.txt.
	incomplete map[string]bool
}

// markers holds the values of the "+name=value" lines in a comment, by name.
type markers map[string][]string

func (m markers) has(name string) bool { return len(m[name]) > 0 }

func (m markers) first(name string) string { return cmp.Or(m[name]...) }

// sources holds the packages that have been read, by import path.
type sources map[string]*source

// rules returns what the markers ask of a field, in the words of internal/schema/rules.txt.
func (all sources) rules(owner reflect.Type, f reflect.StructField) (words []string) {
	// A CRD's rules are all written in Go.
	if strings.Contains(owner.PkgPath(), "/apiextensions/") {
		return nil
	}
	m := all.read(owner.PkgPath()).markers[owner.Name()+"."+f.Name]
	if m.has("required") && !m.has("optional") && !m.has("default") {
		words = append(words, "required")
	}
	if value := strings.Trim(m.first("default"), `"`); value != "" && !strings.HasPrefix(value, "ref(") {
		words = append(words, "default:"+value)
	}
	if bounds := m.first("minimum") + ".." + m.first("maximum"); bounds != ".." {
		words = append(words, bounds)
	}
	if most := cmp.Or(m.first("maxItems"), m.first("maxLength")); most != "" {
		words = append(words, "size:.."+most)
	}
	switch m.first("listType") {
	case "map":
		words = append(words, "merge-by:"+strings.Join(m["listMapKey"], ","))
	case "set":
		words = append(words, "merge-by")
	}
	if choices := all.choices(f.Type); choices != "" {
		words = append(words, choices)
	}
	return words
}

// choices returns the word for a type that is marked as an enumeration, or for a list of them.
func (all sources) choices(typ reflect.Type) string {
	prefix := "="
	if typ.Kind() == reflect.Slice {
		prefix = "each:="
	}
	if typ.Kind() == reflect.Slice || typ.Kind() == reflect.Pointer {
		typ = typ.Elem()
	}
	if typ.Kind() != reflect.String || typ.PkgPath() == "" {
		return ""
	}
	s := all.read(typ.PkgPath())
	if !s.markers[typ.Name()].has("enum") || len(s.constants[typ.Name()]) == 0 || s.incomplete[typ.Name()] {
		return ""
	}
	return prefix + strings.ReplaceAll(strings.Join(s.constants[typ.Name()], "|"), " ", "%20")
}

func (all sources) read(importPath string) *source {
	if s, ok := all[importPath]; ok {
		return s
	}
	pkg, err := build.Import(importPath, ".", 0)
	if err != nil {
		log.Fatal(err)
	}
	s := &source{map[string]markers{}, map[string][]string{}, map[string]bool{}}
	all[importPath] = s
	for _, name := range pkg.GoFiles {
		if strings.Contains(name, "generated") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(pkg.Dir, name), nil, parser.ParseComments)
		if err != nil {
			log.Fatal(err)
		}
		for _, declaration := range file.Decls {
			if general, ok := declaration.(*ast.GenDecl); ok {
				s.add(general)
			}
		}
	}
	return s
}

func (s *source) add(declaration *ast.GenDecl) {
	for _, spec := range declaration.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			s.markers[spec.Name.Name] = markersIn(declaration.Doc)
			s.addFields(spec)
		case *ast.ValueSpec:
			s.addConstant(spec)
		}
	}
}

func (s *source) addFields(spec *ast.TypeSpec) {
	structure, ok := spec.Type.(*ast.StructType)
	if !ok {
		return
	}
	for _, field := range structure.Fields.List {
		for _, name := range field.Names {
			s.markers[spec.Name.Name+"."+name.Name] = markersIn(field.Doc)
		}
	}
}

// addConstant takes both `A T = "a"` and `A = T("a")`.
func (s *source) addConstant(spec *ast.ValueSpec) {
	if len(spec.Values) != 1 {
		return
	}
	typ, value := spec.Type, spec.Values[0]
	if conversion, ok := value.(*ast.CallExpr); ok && len(conversion.Args) == 1 {
		typ, value = conversion.Fun, conversion.Args[0]
	}
	name, isNamed := typ.(*ast.Ident)
	if !isNamed {
		return
	}
	literal, isLiteral := value.(*ast.BasicLit)
	if !isLiteral {
		s.incomplete[name.Name] = true
		return
	}
	if text, err := strconv.Unquote(literal.Value); err == nil {
		s.constants[name.Name] = append(s.constants[name.Name], text)
	}
}

// markerLine takes a marker with or without the "k8s:" and the note of its maturity that newer ones have.
var markerLine = regexp.MustCompile(`(?m)^\+(?:k8s:(?:alpha|beta)\([^)]*\)=\+)?(?:k8s:)?(\w+)(?:=(\S+))?\s*(?:#.*)?$`)

func markersIn(comment *ast.CommentGroup) markers {
	m := markers{}
	for _, match := range markerLine.FindAllStringSubmatch(comment.Text(), -1) {
		if name, value := match[1], match[2]; !slices.Contains(m[name], value) {
			m[name] = append(m[name], value)
		}
	}
	return m
}
