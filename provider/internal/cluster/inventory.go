package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// A killed Terraform saves no state, so an apply first lists its objects in a ConfigMap. That only says where to
// look: an object is the set's if it has the set's token. The ConfigMap's data has an entry for each Owner.ID.

// firstApplyEntry is the entry of a set that has no ID yet.
const firstApplyEntry = "first-apply"

// inventory is what the ConfigMap held when it was read.
type inventory struct {
	entry inventoryEntry
	// ids are those of all the sets that have had this name and namespace.
	ids []string
}

// inventoryEntry is one set's. Users' clusters hold it as JSON.
type inventoryEntry struct {
	Objects []Ref `json:"objects"`
	// Adoption is what a first apply found before it changed anything.
	Adoption adoption `json:"adoption,omitzero"`
}

var notInNames = regexp.MustCompile(`[^a-z0-9]`)

func (s *Set) inventoryRef() Ref {
	return Ref{"v1", "ConfigMap", s.Namespace, "yamlsplit-" + notInNames.ReplaceAllString(strings.ToLower(s.Name), "-")}
}

// inventoryRefs has two entries while the set's name or namespace changes.
func (s *Set) inventoryRefs() []Ref {
	return slices.Compact([]Ref{cmp.Or(s.Inventory, s.inventoryRef()), s.inventoryRef()})
}

// readInventory finds nothing if the user may not read it.
func (s *Set) readInventory(ctx context.Context) error {
	s.inventory = inventory{}
	for _, ref := range s.inventoryRefs() {
		_, live, err := s.find(ctx, ref)
		if err != nil && !apierrors.IsForbidden(err) {
			return failure(&Object{Key: ref.ID().Key()}, "cannot be read", err)
		}
		entries := entriesOf(live)
		var entry inventoryEntry
		_ = json.Unmarshal([]byte(entries[cmp.Or(s.ID, firstApplyEntry)]), &entry) // there may be none
		s.inventory.entry.Objects = append(s.inventory.entry.Objects, entry.Objects...)
		s.inventory.entry.Adoption = entry.Adoption
		s.inventory.ids = slices.AppendSeq(s.inventory.ids, maps.Keys(entries))
	}
	return nil
}

func entriesOf(live *unstructured.Unstructured) map[string]string {
	entries := map[string]string{}
	if live != nil {
		data, _, _ := unstructured.NestedStringMap(live.Object, "data")
		maps.Copy(entries, data)
	}
	return entries
}

// addUnrecorded adds the objects that an interrupted run applied, other than the wanted ones.
func (s *Set) addUnrecorded(ctx context.Context, wanted []*Object) error {
	if err := s.readInventory(ctx); err != nil {
		return err
	}
	listed := s.inventory.entry.Objects
	if s.PredatesInventory {
		listed = append(listed, s.findByLabel(ctx, s.Name)...)
	}
	known := keysOf(slices.Concat(s.sorted(), wanted))
	listed = slices.DeleteFunc(slices.Clone(listed), func(ref Ref) bool { return known[ref.ID().Key()] })
	return inParallel(listed, func(ref Ref) error {
		e, live, err := s.find(ctx, ref)
		current := ownersOf(live)
		if err != nil && !apierrors.IsForbidden(err) { // which would have stopped the interrupted run too
			return failure(&Object{Key: ref.ID().Key()}, "cannot be read", err)
		}
		if key := e.ID().Key(); !known[key] && s.isOwner(e.Ref, nil, current) {
			s.record(&Object{Key: key, Ref: e.Ref, NotSoleOwner: current.isShared()})
		}
		return nil
	})
}

// writeInventory lists the recorded and the wanted objects. An apply goes on without an inventory,
// since all that it can lose is the deletion of leftovers.
func (s *Set) writeInventory(ctx context.Context, wanted []*Object) {
	refs := map[string]Ref{}
	for _, o := range slices.Concat(s.sorted(), wanted) {
		refs[o.ID().Key()] = o.Ref
	}
	var entry inventoryEntry
	for _, key := range slices.Sorted(maps.Keys(refs)) {
		entry.Objects = append(entry.Objects, refs[key])
	}
	if s.isFirstApply() {
		entry.Adoption = s.inventory.entry.Adoption
	}
	for _, ref := range s.inventoryRefs() {
		err := s.editInventory(ctx, ref, func(entries map[string]string) {
			entries[cmp.Or(s.ID, firstApplyEntry)] = string(ToJSON(entry))
		})
		if ignoreNotFound(err) != nil && ctx.Err() == nil { // the namespace may be yet to come
			s.warn(NoInventory, ref.ID().Key(), "the inventory cannot be written: "+err.Error())
		}
	}
}

// moveInventory removes the entry that the set had under another name or namespace.
func (s *Set) moveInventory(ctx context.Context) {
	if refs := s.inventoryRefs(); len(refs) > 1 {
		s.leaveInventory(ctx, refs[0], s.ID)
	}
	s.Inventory = s.inventoryRef()
}

func (s *Set) leaveInventory(ctx context.Context, ref Ref, id string) {
	// An entry that stays does no harm.
	_ = s.editInventory(ctx, ref, func(entries map[string]string) { delete(entries, cmp.Or(id, firstApplyEntry)) })
}

// editInventory creates the ConfigMap for its first entry, and deletes it with its last.
func (s *Set) editInventory(ctx context.Context, ref Ref, edit func(entries map[string]string)) error {
	return retry(ctx, patienceWithConflicts, func() error {
		e, live, err := s.find(ctx, ref)
		if err != nil {
			return err
		}
		entries := entriesOf(live)
		edit(entries)
		switch {
		case maps.Equal(entries, entriesOf(live)):
		case live == nil:
			configMap := &unstructured.Unstructured{Object: map[string]any{"data": entries}}
			configMap.SetGroupVersionKind(ref.groupVersionKind())
			configMap.SetName(ref.Name)
			configMap.SetLabels(map[string]string{ownerLabel: s.Name})
			_, err = e.Create(ctx, configMap, metav1.CreateOptions{FieldManager: fieldManager})
		case live.GetLabels()[ownerLabel] == "" || live.GetLabels()[tokenLabel] != "":
			err = errNotAnInventory
		case len(entries) == 0:
			err = e.delete(ctx, live, metav1.DeletePropagationBackground)
		default:
			live.Object["data"] = entries
			_, err = e.Update(ctx, live, metav1.UpdateOptions{FieldManager: fieldManager})
		}
		return err
	})
}

var errNotAnInventory = errors.New("another ConfigMap has its name")
