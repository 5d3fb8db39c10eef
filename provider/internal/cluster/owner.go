package cluster

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// An object records its own owners, so the server's check of its resourceVersion orders all changes of ownership.
// Users' clusters hold these names, so they must never change.
const (
	// The labels name the first owner.
	ownerLabel = "yamlsplit/owner"
	tokenLabel = "yamlsplit/token"
	// sharedAnnotation names the others, as "name=token,name=token".
	sharedAnnotation = "yamlsplit/shared-with"
	// leavingAnnotation says that the only owner no longer declares the object, so another may take its place.
	leavingAnnotation = "yamlsplit/leaving"
)

// Owner is the identity of a set.
type Owner struct {
	Name string
	// ID tells the set from another of the same name. It is empty until the first apply has succeeded,
	// so that a retry, which has no state, finds what the first try made.
	ID string
}

// token depends on the object too, because controllers copy labels to the objects that they make.
func (o Owner) token(ref Ref) string {
	identity := "id " + o.ID
	if o.ID == "" {
		identity = "name " + o.Name
	}
	sum := sha256.Sum256([]byte(identity + " " + ref.ID().Key()))
	return hex.EncodeToString(sum[:8])
}

// mark is one owner as an object records it.
type mark struct{ name, token string }

// owners are the sets that declare an object.
type owners struct {
	marks     []mark
	isLeaving bool
}

// ownersOf takes nil for an object that does not exist.
func ownersOf(live *unstructured.Unstructured) (all owners) {
	if live == nil {
		return all
	}
	labels, annotations := live.GetLabels(), live.GetAnnotations()
	if labels[tokenLabel] != "" {
		all.marks = append(all.marks, mark{labels[ownerLabel], labels[tokenLabel]})
	}
	for entry := range strings.SplitSeq(annotations[sharedAnnotation], ",") {
		if name, token, _ := strings.Cut(entry, "="); token != "" {
			all.marks = append(all.marks, mark{name, token})
		}
	}
	all.isLeaving = annotations[leavingAnnotation] != ""
	return all
}

func (o owners) isShared() bool { return len(o.marks) > 1 }

func (o owners) equal(other owners) bool {
	return slices.Equal(o.marks, other.marks) && o.isLeaving == other.isLeaving
}

// String returns the names, quoted.
func (o owners) String() string {
	var names []string
	for _, m := range o.marks {
		names = append(names, strconv.Quote(m.name))
	}
	return strings.Join(names, " and ")
}

// labels has nil for a label that must go, as a patch does.
func (o owners) labels() map[string]any {
	if len(o.marks) == 0 {
		return map[string]any{ownerLabel: nil, tokenLabel: nil}
	}
	return map[string]any{ownerLabel: o.marks[0].name, tokenLabel: o.marks[0].token}
}

// annotations has nil for an annotation that must go.
func (o owners) annotations() map[string]any {
	annotations := map[string]any{sharedAnnotation: nil, leavingAnnotation: nil}
	if o.isShared() {
		var entries []string
		for _, m := range o.marks[1:] {
			entries = append(entries, m.name+"="+m.token)
		}
		annotations[sharedAnnotation] = strings.Join(entries, ",")
	}
	if o.isLeaving {
		annotations[leavingAnnotation] = "true"
	}
	return annotations
}

// mark writes the owners into an object that is about to be sent. There must be at least one.
func (o owners) mark(wanted *unstructured.Unstructured) {
	addMetadata(wanted, "labels", o.labels())
	for name, value := range o.annotations() {
		if value != nil {
			addMetadata(wanted, "annotations", map[string]any{name: value})
		}
	}
}

// setOwners fails with a conflict if the object has changed since it was read.
func (e endpoint) setOwners(ctx context.Context, live *unstructured.Unstructured, o owners) error {
	patch := ToJSON(map[string]any{"metadata": map[string]any{
		"resourceVersion": live.GetResourceVersion(), "labels": o.labels(), "annotations": o.annotations(),
	}})
	_, err := e.Patch(ctx, e.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: fieldManager})
	return ignoreNotFound(err)
}

func (s *Set) ownMark(ref Ref) mark { return mark{s.Name, Owner{s.Name, s.ID}.token(ref)} }

// isOwnMark returns a test for this set's mark. The recorded object may be nil.
func (s *Set) isOwnMark(ref Ref, recorded *Object) func(mark) bool {
	token := s.ownMark(ref).token
	return func(m mark) bool { return m.token == token || recorded != nil && m.token == recorded.FirstToken }
}

func (s *Set) isOwner(ref Ref, recorded *Object, current owners) bool {
	return slices.ContainsFunc(current.marks, s.isOwnMark(ref, recorded))
}

// otherOwners returns the owners without this set.
func (s *Set) otherOwners(ref Ref, recorded *Object, current owners) owners {
	return owners{marks: slices.DeleteFunc(slices.Clone(current.marks), s.isOwnMark(ref, recorded))}
}

// joined returns the owners that an object has once this set has applied it.
func (s *Set) joined(ref Ref, recorded *Object, live *unstructured.Unstructured) owners {
	current := ownersOf(live)
	if current.isLeaving {
		current = owners{}
	}
	marks := slices.DeleteFunc(current.marks, func(m mark) bool { return s.supersedes(ref, m) })
	if i := slices.IndexFunc(marks, s.isOwnMark(ref, recorded)); i >= 0 {
		marks[i].name = s.Name
		return owners{marks: marks}
	}
	return owners{marks: append(marks, s.ownMark(ref))}
}

// supersedes reports whether a mark is that of an earlier state of the same resource, which will never let go.
func (s *Set) supersedes(ref Ref, m mark) bool {
	if !s.isFirstApply() || m.name != s.Name || m == s.ownMark(ref) {
		return false
	}
	return ref.Namespace == s.Namespace || slices.ContainsFunc(s.inventory.ids, func(id string) bool {
		return Owner{s.Name, id}.token(ref) == m.token
	})
}

// takeID ends a first apply. From now on, a new set of the same name cannot take these objects for its leftovers.
// A policy, or a webhook that is not running yet, may refuse the new label. That is no reason to fail.
func (s *Set) takeID(ctx context.Context) {
	first := Owner{Name: s.Name}
	s.ID = rand.Text()
	s.writeInventory(ctx, nil)
	_ = inParallel(s.sorted(), func(o *Object) error {
		err := retry(ctx, patienceWithConflicts, func() error {
			e, live, err := s.find(ctx, o.Ref)
			current := ownersOf(live)
			i := slices.Index(current.marks, mark{s.Name, first.token(e.Ref)})
			if i < 0 {
				return err
			}
			current.marks[i] = s.ownMark(e.Ref)
			return e.setOwners(ctx, live, current)
		})
		if err != nil {
			o.FirstToken = first.token(o.Ref)
		}
		return err
	})
	s.leaveInventory(ctx, s.Inventory, first.ID)
}
