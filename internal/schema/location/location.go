// Package location owns the places that --schema-location names: folders, and templates of paths or URLs.
package location

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
	"yamlsplit/internal/schema/crd"
	"yamlsplit/internal/schema/jsonschema"
	"yamlsplit/internal/schema/lifecycle"
)

// Options are the same for all locations.
type Options struct {
	Release lifecycle.Release
	// KubernetesVersion is as the user wrote it, or "" if the user gave none.
	KubernetesVersion string
	// Allow, if set, is asked about each local file before it is read.
	Allow func(path string) error
	// Cache is the folder for downloads. With "", none are kept.
	Cache string
}

// Location finds the JSON Schemas of kinds. It is safe for concurrent use, and asks for each kind once.
type Location struct {
	pattern pattern
	store   store
	release lifecycle.Release

	mutex      sync.Mutex
	loaded     map[Kind]func() (*crd.Version, error)
	neighbours map[Kind][]Kind
}

// store is the disk or a server.
type store interface {
	// read passes a file's content to accept. It returns fs.ErrNotExist if there is no such file.
	read(name string, accept func([]byte) error) error
	// matches returns what the wildcard in a name can stand for, where the store can tell.
	matches(name string) []string
	// show returns a name for a message.
	show(name string) string
}

// IsURL reports whether a location is on a server.
func IsURL(text string) bool {
	return strings.HasPrefix(text, "https://") || strings.HasPrefix(text, "http://")
}

// New checks a location. It downloads nothing.
func New(text string, options Options) (*Location, error) {
	if text == "" { // as from a variable that is not set
		return nil, errors.New("give a folder, or a template of a path or a URL")
	}
	if err := checkURL(text); err != nil {
		return nil, err
	}
	l := &Location{
		release: options.Release, loaded: map[Kind]func() (*crd.Version, error){}, neighbours: map[Kind][]Kind{},
	}
	var err error
	l.pattern, err = newPattern(text, options.KubernetesVersion)
	if err != nil {
		return nil, err
	}
	if IsURL(text) {
		l.store, err = newServer(l.pattern, options.Cache)
	} else {
		l.store, err = disk{options.Allow}, checkPath(l.pattern)
	}
	return l, err
}

// IsOnServer reports whether a look-up sends a request.
func (l *Location) IsOnServer() bool {
	_, isServer := l.store.(*server)
	return isServer
}

// Find returns the schema of a kind, or nil if the location has none.
func (l *Location) Find(kind Kind) (*crd.Version, error) {
	// Only such names have a schema, and none of their characters means anything in a path or a URL.
	if !schema.IsSubdomain(kind.Group) || !schema.IsLetterLabel(kind.Version) || !crd.IsKindName(kind.Name) {
		return nil, nil
	}
	l.mutex.Lock()
	load := l.loaded[kind]
	if load == nil {
		load = sync.OnceValues(func() (*crd.Version, error) { return l.load(kind) })
		l.loaded[kind] = load
	}
	l.mutex.Unlock()
	return load()
}

func (l *Location) load(kind Kind) (version *crd.Version, err error) {
	name, err := l.pattern.fill(kind)
	if err != nil {
		return nil, err
	}
	err = l.store.read(name, func(text []byte) error {
		version, err = jsonschema.Load(text, kind.Version, l.store.show(name), l.release)
		return err
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read the schema %s: %w", l.store.show(name), err)
	}
	return version, nil
}

// Neighbours returns the kinds in a folder that differ from a kind in its group, its version or its name alone.
// A name that differs is in lower case. A server has no neighbours, since it cannot be listed.
func (l *Location) Neighbours(kind Kind) []Kind {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	found, isKnown := l.neighbours[kind]
	if !isKnown {
		found = l.findNeighbours(kind)
		l.neighbours[kind] = found
	}
	return found
}

func (l *Location) findNeighbours(kind Kind) (found []Kind) {
	other := kind
	for _, part := range []*string{&other.Group, &other.Version, &other.Name} {
		other = kind
		*part = wildcard
		isUnsafe := func(r rune) bool { return r == '/' || r == '\\' }
		if strings.ContainsFunc(other.Group+other.Version+other.Name, isUnsafe) || other.Group == ".." {
			continue
		}
		name, _ := l.pattern.fill(other) // newPattern has tried the template
		for _, *part = range l.store.matches(name) {
			found = append(found, other)
		}
	}
	return found
}

// largest bounds a schema. The largest in the public catalogues has about 4 MiB.
const largest = 32 << 20

var errTooLarge = errors.New("it is larger than the limit of " + problem.Size(largest))

func readAll(r io.Reader) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(r, largest+1))
	if len(text) > largest {
		return nil, errTooLarge
	}
	return text, err
}
