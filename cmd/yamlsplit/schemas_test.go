package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
)

func TestSchemasFromAServer(t *testing.T) {
	for _, variable := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(variable, t.TempDir())
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // each worker may be waiting for a kind of its own
	var status, requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if r.URL.Path != "/example.org/kiln_v1.json" && status.Load() == http.StatusOK {
			http.NotFound(w, r)
			return
		}
		w.WriteHeader(int(status.Load()))
		fmt.Fprint(w, `{"properties": {"low": {"type": "integer"}}}`)
	}))
	defer server.Close()
	custom := func(kind string) string {
		return "---\n{apiVersion: example.org/v1, kind: " + kind + ", metadata: {name: a}, low: hot}\n"
	}
	var manyKinds string
	for i := range 50 {
		manyKinds += custom(fmt.Sprint("Kind", i))
	}
	for _, step := range []struct {
		name, input            string
		status, requests, code int
		says                   string
	}{
		{"a refusal", custom("Kiln"), http.StatusForbidden, 1, 2, "403 Forbidden"},
		{"an outage is waited for once", manyKinds, http.StatusBadGateway, 3, 2, "after 3 tries"},
		{"the next run", custom("Kiln") + custom("Kiln"), http.StatusOK, 1, 1, `"low" must be`},
		{"the cache", custom("Kiln"), http.StatusBadGateway, 0, 1, `"low" must be`},
		{"not found", custom("Oven"), http.StatusOK, 1, 0, "1 object with no schema"},
		{"a built-in kind", configMap("a"), http.StatusOK, 0, 0, "no problems"},
		{"a path in a kind", custom("../Kiln"), http.StatusOK, 0, 0, "1 object with no schema"},
	} {
		status.Store(int32(step.status))
		requests.Store(0)
		got := invoke(step.input, "check", "--schema-location", server.URL)
		if got.code != step.code || int(requests.Load()) != step.requests ||
			!strings.Contains(got.stdout+got.stderr, step.says) {
			t.Errorf("%s: %d requests and %+v", step.name, requests.Load(), got)
		}
	}
}
