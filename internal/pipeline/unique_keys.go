package pipeline

import (
	"hash/maphash"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

// Register remembers where each key was first used. It is all that grows with
// the length of a stream, so it keeps hashes and no text. Were two keys to
// share a hash, the run would report a duplicate, not lose an object.
type Register struct {
	uses  map[uint64]use
	hooks map[uint64][]hookUse // the uses by Helm hooks, of which a key may have several
	files []string
}

type use struct {
	digest     uint64
	line, file uint32
}

type hookUse struct {
	use
	events kube.HookEvents
}

var seed = maphash.MakeSeed()

// Repeat is the earlier use of a key.
type Repeat struct {
	Place     problem.Place
	Identical bool
}

// Add records an object's key and document.Node.Digest, or returns the key's earlier use.
func (r *Register) Add(key string, place problem.Place, digest uint64) *Repeat {
	return r.AddHook(key, 0, place, digest)
}

// AddHook is like Add, but lets Helm hooks for different events share a key.
func (r *Register) AddHook(key string, events kube.HookEvents, place problem.Place, digest uint64) *Repeat {
	hash := maphash.String(seed, key)
	if earlier, used := r.uses[hash]; used && !kube.MayShareKey(0, events) {
		return r.repeat(earlier, digest)
	}
	for _, earlier := range r.hooks[hash] {
		if !kube.MayShareKey(earlier.events, events) {
			return r.repeat(earlier.use, digest)
		}
	}
	if r.uses == nil {
		r.uses = map[uint64]use{}
		r.hooks = map[uint64][]hookUse{}
	}
	if len(r.files) == 0 || r.files[len(r.files)-1] != place.File {
		r.files = append(r.files, place.File)
	}
	u := use{digest, uint32(place.Line), uint32(len(r.files) - 1)}
	if events == 0 {
		r.uses[hash] = u
	} else {
		r.hooks[hash] = append(r.hooks[hash], hookUse{u, events})
	}
	return nil
}

func (r *Register) repeat(earlier use, digest uint64) *Repeat {
	return &Repeat{problem.Place{File: r.files[earlier.file], Line: int(earlier.line)}, earlier.digest == digest}
}
