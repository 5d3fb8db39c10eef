package mockcluster

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"
)

var objectPath = regexp.MustCompile(`^/(?:api/(v1)|apis/([^/]+/v1))(?:/namespaces/([^/]+))?/([^/]+)(?:/([^/]+))?$`)

// call is a request that has been taken apart.
type call struct {
	Request
	http            *http.Request
	body            []byte
	kind            kind
	namespace, name string
}

func (c call) resource() schema.GroupResource { return schema.GroupResource{Resource: c.kind.plural()} }

func (c *Cluster) serve(w http.ResponseWriter, r *http.Request) {
	c.lock.Lock()
	defer c.lock.Unlock()
	w.Header().Set("Content-Type", "application/json")
	answer, err := c.answer(r)
	if err != nil {
		refusal, ok := errors.AsType[*apierrors.StatusError](err)
		if !ok {
			refusal = apierrors.NewBadRequest(err.Error())
		}
		status := refusal.ErrStatus
		status.APIVersion, status.Kind = "v1", "Status"
		w.WriteHeader(int(status.Code))
		answer = status
	}
	_ = json.NewEncoder(w).Encode(answer) // the client may have gone
}

func (c *Cluster) answer(r *http.Request) (any, error) {
	if answer := c.discover(r.URL.Path); answer != nil {
		return answer, c.refusalOf(Request{Verb: "discover", Key: r.URL.Path})
	}
	call, err := c.parse(r)
	if err == nil {
		err = c.refusalOf(call.Request)
	}
	live := c.objects[call.Key]
	switch {
	case err != nil:
		return nil, err
	case call.Verb == "list":
		return c.list(call)
	case call.Verb == "watch":
		return map[string]any{"type": "DELETED", "object": c.deleted[call.Key]}, nil
	case call.Verb == "create":
		return c.post(call)
	case live == nil:
		return nil, apierrors.NewNotFound(call.resource(), call.name)
	case call.Verb == "get":
		return live, nil
	case call.Verb == "delete":
		return live, c.delete(call, live)
	}
	return c.update(call, live)
}

func (c *Cluster) refusalOf(r Request) error {
	if c.Refuse == nil {
		return nil
	}
	return c.Refuse(r)
}

var verbs = map[string]string{"GET": "get", "POST": "create", "PUT": "update", "PATCH": "patch", "DELETE": "delete"}

func (c *Cluster) parse(r *http.Request) (call, error) {
	notFound := apierrors.NewNotFound(schema.GroupResource{}, r.URL.Path)
	parts := objectPath.FindStringSubmatch(r.URL.Path)
	if parts == nil {
		return call{}, notFound
	}
	k, found := c.findKind(func(k kind) bool { return k.apiVersion == parts[1]+parts[2] && k.plural() == parts[4] })
	if !found {
		return call{}, notFound
	}
	body, err := io.ReadAll(r.Body)
	query := r.URL.Query()
	request := Request{Verb: verbs[r.Method], Kind: k.name, IsDryRun: query.Has("dryRun"), Options: query}
	parsed := call{request, r, body, k, parts[3], parts[5]}
	switch {
	case parsed.Verb == "create":
		parsed.Body = &Object{}
		err = parsed.Body.UnmarshalJSON(body)
		parsed.name = parsed.Body.GetName()
	case query.Has("watch"):
		parsed.Verb = "watch"
		parsed.name = strings.TrimPrefix(query.Get("fieldSelector"), "metadata.name=")
	case parsed.name == "":
		parsed.Verb = "list"
		return parsed, err
	}
	parsed.Key = key(k.groupVersionKind().GroupKind().String(), parsed.namespace, parsed.name)
	return parsed, err
}

func (c *Cluster) list(call call) (any, error) {
	selector, err := labels.Parse(call.http.URL.Query().Get("labelSelector"))
	if err != nil {
		return nil, err
	}
	list := &unstructured.UnstructuredList{}
	list.SetAPIVersion(call.kind.apiVersion)
	list.SetKind(call.Kind + "List")
	for _, o := range c.objects {
		isInScope := call.namespace == "" || call.namespace == o.GetNamespace()
		if o.GetKind() == call.Kind && isInScope && selector.Matches(labels.Set(o.GetLabels())) {
			list.Items = append(list.Items, *o)
		}
	}
	return list, nil
}

func (c *Cluster) post(call call) (*Object, error) {
	o := call.Body
	o.SetNamespace(call.namespace)
	switch {
	case call.namespace != "" && c.objects["Namespace/"+call.namespace] == nil:
		return nil, apierrors.NewNotFound(schema.GroupResource{Resource: "namespaces"}, call.namespace)
	case c.objects[call.Key] != nil:
		return nil, apierrors.NewAlreadyExists(call.resource(), call.name)
	case !call.IsDryRun:
		c.create(o)
		created := o.DeepCopy()
		delete(created.Object, "status") // which a real controller writes later
		return created, nil
	}
	return o, nil
}

func (c *Cluster) update(call call, live *Object) (*Object, error) {
	text, err := patched(call, live)
	updated := &Object{}
	if err = errors.Join(err, updated.UnmarshalJSON(text)); err != nil {
		return nil, err
	}
	if updated.GetResourceVersion() != live.GetResourceVersion() {
		return nil, apierrors.NewConflict(call.resource(), call.name, errors.New("it has changed"))
	}
	if err := checkUpdate(live, updated); err != nil {
		return nil, err
	}
	if !call.IsDryRun {
		c.store("update", updated)
	}
	return updated, nil
}

func patched(call call, live *Object) ([]byte, error) {
	old, err := live.MarshalJSON()
	if err != nil || call.Verb == "update" {
		return call.body, err
	}
	if call.http.Header.Get("Content-Type") == string(types.MergePatchType) {
		return jsonpatch.MergePatch(old, call.body)
	}
	typed, err := scheme.Scheme.New(call.kind.groupVersionKind())
	if err != nil {
		return nil, err
	}
	return strategicpatch.StrategicMergePatch(old, call.body, typed)
}

func (c *Cluster) delete(call call, live *Object) error {
	var options metav1.DeleteOptions
	if err := json.Unmarshal(call.body, &options); err != nil {
		return err
	}
	if p := options.Preconditions; p != nil && p.ResourceVersion != nil &&
		*p.ResourceVersion != live.GetResourceVersion() {
		return apierrors.NewConflict(call.resource(), call.name, errors.New("it has changed"))
	}
	if p := options.PropagationPolicy; p != nil && *p == metav1.DeletePropagationOrphan {
		c.orphanDependents(live)
	}
	c.remove("delete", live)
	return nil
}
