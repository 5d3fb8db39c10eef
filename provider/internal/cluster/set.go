package cluster

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Record is what a set remembers between runs. Users' state holds it as JSON.
type Record struct {
	// ID is the Owner's.
	ID string `json:"id"`
	// Objects are those that have been applied and not deleted, by key. It stays true when a method fails.
	Objects map[string]*Object `json:"objects"`
	// Inventory is the ConfigMap that the last apply listed the objects in.
	Inventory Ref `json:"inventory,omitzero"`
	// NamespaceUIDs tell whether the set's namespace, and those of its Jobs, are still the same ones.
	NamespaceUIDs map[string]types.UID `json:"namespaceUIDs,omitempty"`
	// PredatesInventory is set if release 0.3.0 wrote the record.
	PredatesInventory bool `json:"-"`
}

// Set is the objects of one resource.
type Set struct {
	*Client
	*Record
	Name string
	// Namespace is where the inventory is kept.
	Namespace string

	// Wait has Apply wait until the objects are ready.
	Wait bool
	// DeleteData lets objects that hold data be deleted.
	DeleteData bool
	// AllowUnknownFields has the server drop an unknown field with a warning, and not refuse the object.
	AllowUnknownFields bool
	// AllowReplace has the kinds and keys of the workloads and Services that may be replaced.
	AllowReplace []string

	// Warnings are what the methods have had to say, other than their errors.
	Warnings []Warning

	lock      sync.Mutex // of Objects and Warnings
	inventory inventory
}

// Warning is about one object.
type Warning struct {
	Topic     Topic
	Key, Text string
}

// Topic is the heading under which warnings are shown.
type Topic string

// QuotesServer reports whether the texts are the server's, which may hold an object's values.
func (t Topic) QuotesServer() bool { return t == ServerWarned || t == DryRunRefused }

// The topics.
const (
	ServerWarned     Topic = "The server gave warnings"
	DryRunRefused    Topic = "The server refused a dry run, so the apply may fail"
	WillBeReplaced   Topic = "Objects will be deleted and created again"
	WillStay         Topic = "Objects that may hold data will stay in the cluster"
	LeftInCluster    Topic = "Objects were left in the cluster, and are no longer managed"
	DeletionWaits    Topic = "Deletions wait for the next apply"
	ContentDiffers   Topic = "Another resource declares the same objects with other content"
	AdoptedUnplanned Topic = "Objects were adopted that the plan could not name"
	ClaimsStay       Topic = "Existing claims do not change"
	HookSkipped      Topic = "Install hooks are not run, because the release is installed already"
	NoInventory      Topic = "The objects of an interrupted apply would not be found"
)

func (s *Set) warn(topic Topic, key, text string) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.Warnings = append(s.Warnings, Warning{topic, key, text})
}

func (s *Set) record(o *Object) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.Objects[o.Key] = o
}

func (s *Set) forget(o *Object) {
	s.lock.Lock()
	defer s.lock.Unlock()
	delete(s.Objects, o.Key)
}

// recorded returns nil if the set has not applied the object.
func (s *Set) recorded(o *Object) *Object {
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.Objects[o.Key]
}

func (s *Set) sorted() []*Object {
	return slices.SortedFunc(maps.Values(s.Objects), func(a, b *Object) int { return cmp.Compare(a.Key, b.Key) })
}

// unwanted returns the recorded objects that are not among the wanted ones.
func (s *Set) unwanted(wanted []*Object) []*Object {
	keys := keysOf(wanted)
	return slices.DeleteFunc(s.sorted(), func(o *Object) bool { return keys[o.Key] || keys[o.ID().Key()] })
}

// keysOf has both the input's key and the server's for each object.
func keysOf(objects []*Object) map[string]bool {
	keys := map[string]bool{}
	for _, o := range objects {
		keys[o.Key] = true
		keys[o.ID().Key()] = true
	}
	return keys
}

// filter returns a new slice of the objects that match.
func filter(objects []*Object, matches func(*Object) bool) []*Object {
	return slices.DeleteFunc(slices.Clone(objects), func(o *Object) bool { return !matches(o) })
}

func (s *Set) isFirstApply() bool { return s.ID == "" }

func (s *Set) validation() string {
	if s.AllowUnknownFields {
		return metav1.FieldValidationWarn
	}
	return metav1.FieldValidationStrict
}
