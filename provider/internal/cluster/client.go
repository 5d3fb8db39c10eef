// Package cluster makes a cluster hold a set of objects. It patches as kubectl apply does, waits as kstatus
// says, and deletes what has left the set. It knows nothing of Terraform.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
)

// Client is one cluster, shared by all the sets of a run. It is safe for concurrent use.
type Client struct {
	// Host is the server's address.
	Host string

	dynamic   dynamic.Interface
	metadata  metadata.Interface
	discovery *discovery.DiscoveryClient

	resourcesLock sync.Mutex
	resources     map[schema.GroupVersionKind]metav1.APIResource

	history *history
}

// NewClient makes no request, so the cluster need not exist yet.
func NewClient(config *rest.Config) (*Client, error) {
	config = rest.CopyConfig(config)
	config.QPS = -1 // parallelRequests is the limit
	config.Timeout = time.Minute
	config.WarningHandlerWithContext = serverWarnings{}
	connection, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	c := &Client{Host: config.Host, resources: map[schema.GroupVersionKind]metav1.APIResource{}, history: newHistory()}
	var errs [3]error
	c.dynamic, errs[0] = dynamic.NewForConfigAndClient(config, connection)
	c.metadata, errs[1] = metadata.NewForConfigAndClient(config, connection)
	c.discovery, errs[2] = discovery.NewDiscoveryClientForConfigAndClient(config, connection)
	return c, errors.Join(errs[:]...)
}

// Version returns the server's version, such as "v1.34.3".
func (c *Client) Version(ctx context.Context) (string, error) {
	info, err := c.discovery.ServerVersionWithContext(ctx)
	if err != nil {
		return "", err
	}
	return info.GitVersion, nil
}

var errNotServed = errors.New("the cluster does not serve this kind")

// resource looks a kind up. A miss is not remembered, because a CRD may be on its way. A RESTMapper
// would not do: it takes an API group that is down for one that does not exist.
func (c *Client) resource(ctx context.Context, kind schema.GroupVersionKind) (metav1.APIResource, error) {
	c.resourcesLock.Lock()
	defer c.resourcesLock.Unlock()
	if resource, known := c.resources[kind]; known {
		return resource, nil
	}
	list, err := c.discovery.ServerResourcesForGroupVersionWithContext(ctx, kind.GroupVersion().String())
	if apierrors.IsNotFound(err) {
		list = &metav1.APIResourceList{}
	} else if err != nil {
		return metav1.APIResource{}, err
	}
	for _, resource := range list.APIResources {
		if !strings.Contains(resource.Name, "/") {
			c.resources[kind.GroupVersion().WithKind(resource.Kind)] = resource
		}
	}
	if resource, known := c.resources[kind]; known {
		return resource, nil
	}
	return metav1.APIResource{}, fmt.Errorf("%w in %s; install its CRD, or correct the apiVersion",
		errNotServed, kind.GroupVersion())
}

// endpoint is where one object is read and written.
type endpoint struct {
	dynamic.ResourceInterface
	// Ref has no namespace if the server says that the kind has none.
	Ref
}

func (c *Client) endpoint(ctx context.Context, ref Ref) (endpoint, error) {
	kind := ref.groupVersionKind()
	resource, err := c.resource(ctx, kind)
	if err != nil {
		return endpoint{}, err
	}
	if !resource.Namespaced {
		ref.Namespace = ""
	}
	collection := c.dynamic.Resource(kind.GroupVersion().WithResource(resource.Name))
	return endpoint{collection.Namespace(ref.Namespace), ref}, nil
}

// live returns nil if the object does not exist.
func (e endpoint) live(ctx context.Context) (*unstructured.Unstructured, error) {
	live, err := e.Get(ctx, e.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return live, err
}

// find reads an object in another API version if its own is no longer served. It returns nil if there is none.
func (c *Client) find(ctx context.Context, ref Ref) (endpoint, *unstructured.Unstructured, error) {
	e, err := c.endpoint(ctx, ref)
	if errors.Is(err, errNotServed) {
		e, err = c.otherEndpoint(ctx, ref)
	}
	if errors.Is(err, errNotServed) {
		return e, nil, nil
	} else if err != nil {
		return e, nil, err
	}
	live, err := e.live(ctx)
	return e, live, err
}

func (c *Client) otherEndpoint(ctx context.Context, ref Ref) (endpoint, error) {
	groups, err := c.discovery.ServerGroupsWithContext(ctx)
	if err != nil {
		return endpoint{}, err
	}
	for _, group := range groups.Groups {
		if group.Name != ref.groupVersionKind().Group {
			continue
		}
		for _, version := range group.Versions {
			ref.APIVersion = version.GroupVersion
			if e, err := c.endpoint(ctx, ref); !errors.Is(err, errNotServed) {
				return e, err
			}
		}
	}
	return endpoint{}, errNotServed
}

// serverWarnings hands the server's warnings to the function that a request's context holds under this key.
type serverWarnings struct{}

func (key serverWarnings) HandleWarningHeaderWithContext(ctx context.Context, _ int, _, text string) {
	if warn, ok := ctx.Value(key).(func(string)); ok {
		warn(text)
	}
}
