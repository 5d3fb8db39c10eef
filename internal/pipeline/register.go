package pipeline

import (
	"hash/maphash"

	"yamlsplit/internal/problem"
)

// Register remembers where each key was first used. It is all that grows with
// the length of a stream, so it keeps hashes and no text. Were two keys to
// share a hash, the run would report a duplicate, not lose an object.
type Register struct {
	uses  map[uint64]use
	files []string
}

type use struct {
	digest     uint64
	line, file uint32
}

var seed = maphash.MakeSeed()

// Repeat is the earlier use of a key.
type Repeat struct {
	Place     problem.Place
	Identical bool
}

// Add records an object's key and document.Node.Digest, or returns the key's earlier use.
func (r *Register) Add(key string, place problem.Place, digest uint64) *Repeat {
	hash := maphash.String(seed, key)
	if u, used := r.uses[hash]; used {
		return &Repeat{problem.Place{File: r.files[u.file], Line: int(u.line)}, u.digest == digest}
	}
	if r.uses == nil {
		r.uses = map[uint64]use{}
	}
	if len(r.files) == 0 || r.files[len(r.files)-1] != place.File {
		r.files = append(r.files, place.File)
	}
	r.uses[hash] = use{digest, uint32(place.Line), uint32(len(r.files) - 1)}
	return nil
}
