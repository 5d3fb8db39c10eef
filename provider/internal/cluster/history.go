package cluster

import (
	"cmp"
	"fmt"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// history is what the sets of this run have done. Terraform plans each set again after others have been applied,
// and that plan must see the cluster as the run found it. Its keys are the server's.
type history struct {
	lock     sync.Mutex
	names    map[string]bool
	wanted   map[string]bool
	found    map[string]sighting
	replaced map[string]bool
	writing  map[string]*sync.Mutex
}

// sighting is an object as the run found it.
type sighting struct {
	exists bool
	owners owners
}

// runStart is as coarse as a creationTimestamp.
var runStart = time.Now().Truncate(time.Second)

func newHistory() *history {
	return &history{
		names: map[string]bool{}, wanted: map[string]bool{}, found: map[string]sighting{},
		replaced: map[string]bool{}, writing: map[string]*sync.Mutex{},
	}
}

// begin notes that a set is being applied.
func (h *history) begin(name string, objects []*Object) error {
	h.lock.Lock()
	defer h.lock.Unlock()
	if h.names[name] {
		return fmt.Errorf("two resources have the name %q; it must be unique in the cluster", name)
	}
	h.names[name] = true
	for _, o := range objects {
		h.wanted[o.ID().Key()] = true
	}
	return nil
}

func (h *history) isWanted(ref Ref) bool {
	h.lock.Lock()
	defer h.lock.Unlock()
	return h.wanted[ref.ID().Key()]
}

// lockObject keeps the other sets from an object. In the middle of a replacement, they would not see its owners.
func (h *history) lockObject(ref Ref) (unlock func()) {
	h.lock.Lock()
	writing := cmp.Or(h.writing[ref.ID().Key()], new(sync.Mutex))
	h.writing[ref.ID().Key()] = writing
	h.lock.Unlock()
	writing.Lock()
	return writing.Unlock
}

// touch must be called before an object is written.
func (h *history) touch(ref Ref, live *unstructured.Unstructured) {
	h.lock.Lock()
	defer h.lock.Unlock()
	if _, isKnown := h.found[ref.ID().Key()]; !isKnown {
		h.found[ref.ID().Key()] = sighting{live != nil, ownersOf(live)}
	}
}

// atStart returns the object as the run found it, and whether the run has touched it since.
func (h *history) atStart(ref Ref, live *unstructured.Unstructured) (_ sighting, isTouched bool) {
	h.lock.Lock()
	defer h.lock.Unlock()
	if found, isKnown := h.found[ref.ID().Key()]; isKnown {
		return found, true
	}
	if namespace, isKnown := h.found["Namespace/"+ref.Namespace]; isKnown && !namespace.exists {
		return sighting{}, true
	}
	return sighting{live != nil, ownersOf(live)}, false
}

func (h *history) noteReplaced(ref Ref) {
	h.lock.Lock()
	defer h.lock.Unlock()
	h.replaced[ref.ID().Key()] = true
}

func (h *history) isReplaced(ref Ref) bool {
	h.lock.Lock()
	defer h.lock.Unlock()
	return h.replaced[ref.ID().Key()]
}
