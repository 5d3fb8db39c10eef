// Package mockcluster is an API server in memory, for quick tests. It has resource versions, dry runs, patches,
// a few immutable fields, and controllers that act at once. It has no defaults and no validation.
package mockcluster

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/uuid"
	"sigs.k8s.io/yaml"
)

// Object is an object of any kind.
type Object = unstructured.Unstructured

// Cluster listens on loopback until its test ends. Its fields may be set while no request is under way.
type Cluster struct {
	URL string
	// Refuse may return an error with which to answer a request.
	Refuse func(Request) error
	// Log has a line such as "create ConfigMap/shop/a" for each change, and one with "collect" for each
	// object that went along with another.
	Log []string
	// Now is the creation time of new objects.
	Now time.Time

	t       *testing.T
	lock    sync.Mutex
	version int
	objects map[string]*Object
	// deleted has the last state of each object that is gone.
	deleted map[string]*Object
}

// Request is what Refuse is asked about.
type Request struct {
	// Verb is discover, get, list, watch, create, update, patch or delete.
	Verb, Kind string
	// Key is empty for a list, and the path for discovery.
	Key      string
	IsDryRun bool
	// Body is the object to create.
	Body *Object
	// Options is the URL's query.
	Options url.Values
}

// Start returns a cluster with the namespaces default and shop.
func Start(t *testing.T) *Cluster {
	c := &Cluster{t: t, objects: map[string]*Object{}, deleted: map[string]*Object{}, Now: time.Unix(1e9, 0)}
	server := httptest.NewServer(http.HandlerFunc(c.serve))
	t.Cleanup(server.Close)
	c.URL = server.URL
	c.Put("{apiVersion: v1, kind: Namespace, metadata: {name: default}}")
	c.Put("{apiVersion: v1, kind: Namespace, metadata: {name: shop}}")
	return c
}

func keyOf(o *Object) string {
	return key(o.GroupVersionKind().GroupKind().String(), o.GetNamespace(), o.GetName())
}

func key(groupKind, namespace, name string) string {
	if namespace == "" {
		return groupKind + "/" + name
	}
	return groupKind + "/" + namespace + "/" + name
}

// Put creates an object as someone else would. Its owners are given by their keys.
func (c *Cluster) Put(text string, owners ...string) {
	c.t.Helper()
	c.lock.Lock()
	defer c.lock.Unlock()
	o := &Object{}
	if err := yaml.Unmarshal([]byte(text), o); err != nil {
		c.t.Fatal(err)
	}
	if k, _ := c.kindNamed(o.GetKind()); k.isNamespaced && o.GetNamespace() == "" {
		o.SetNamespace("shop")
	}
	for _, key := range owners {
		owner := c.objects[key]
		o.SetOwnerReferences(append(o.GetOwnerReferences(), metav1.OwnerReference{
			APIVersion: owner.GetAPIVersion(), Kind: owner.GetKind(), Name: owner.GetName(), UID: owner.GetUID(),
			Controller: new(true),
		}))
	}
	c.create(o)
}

// Get returns the stored object itself, which a test may change while no request is under way, or nil.
func (c *Cluster) Get(key string) *Object {
	c.lock.Lock()
	defer c.lock.Unlock()
	return c.objects[key]
}

// UID is empty for an object that does not exist.
func (c *Cluster) UID(key string) types.UID {
	if o := c.Get(key); o != nil {
		return o.GetUID()
	}
	return ""
}

// Delete deletes an object as someone else would.
func (c *Cluster) Delete(key string) {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.remove("delete", c.objects[key])
}

// Keys returns those of all objects, sorted.
func (c *Cluster) Keys() []string {
	c.lock.Lock()
	defer c.lock.Unlock()
	return slices.Sorted(maps.Keys(c.objects))
}

func (c *Cluster) create(o *Object) {
	o.SetUID(uuid.NewUUID())
	o.SetCreationTimestamp(metav1.NewTime(c.Now))
	c.store("create", o)
	c.control(o)
}

func (c *Cluster) store(verb string, o *Object) {
	c.version++
	o.SetResourceVersion(strconv.Itoa(c.version))
	c.objects[keyOf(o)] = o
	c.Log = append(c.Log, fmt.Sprint(verb, " ", keyOf(o)))
}
