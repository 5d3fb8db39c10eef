package location

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

const (
	kilnSchema = `{"type": "object"}`
	errorBody  = `{"type": "error", "message": "slow down"}`
)

var kiln = Kind{"example.org", "v1", "Kiln"}

func open(t *testing.T, text string, options Options) *Location {
	t.Helper()
	l, err := New(text, options)
	if err != nil {
		t.Fatal(err)
	}
	if s, isServer := l.store.(*server); isServer {
		s.pause = 0
	}
	return l
}

func write(t *testing.T, paths ...string) {
	t.Helper()
	for _, path := range paths {
		if err := keep(path, []byte(kilnSchema)); err != nil {
			t.Fatal(err)
		}
	}
}

// serve returns a server's URL, and the count of its requests.
func serve(t *testing.T, handle func(w http.ResponseWriter, r *http.Request, nth int32)) (string, *atomic.Int32) {
	var count atomic.Int32
	counting := func(w http.ResponseWriter, r *http.Request) { handle(w, r, count.Add(1)) }
	s := httptest.NewServer(http.HandlerFunc(counting))
	t.Cleanup(s.Close)
	return s.URL, &count
}

func answer(status int, body string) func(http.ResponseWriter, *http.Request, int32) {
	return func(w http.ResponseWriter, _ *http.Request, _ int32) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func TestTemplates(t *testing.T) {
	t.Chdir(t.TempDir())
	for text, path := range map[string]string{
		"a/": "a/example.org/kiln_v1.json",
		"b/{{ .ResourceKind }}_{{ .ResourceAPIVersion }}.json":                    "b/kiln_v1.json",
		"{{.NormalizedKubernetesVersion}}{{.StrictSuffix}}/k{{.KindSuffix}}.json": "v1.34.0-strict/k-example-v1.json",
		"{{.Kind}}-{{.GroupPrefix}}-{{.Version}}.json":                            "kiln-example-v1.json",
		"one.json": "one.json",
	} {
		write(t, path)
		got, err := open(t, text, Options{KubernetesVersion: "1.34"}).Find(kiln)
		if err != nil || got == nil || filepath.ToSlash(got.Location) != path {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
}

func TestBadLocationsAreRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "crds.yaml")
	for text, want := range map[string]string{
		"absent": "absent", "absent/{{.Kind}}.json": "absent", "absent.json": "absent", "crds.yaml": "--crds",
		"{{.Knid}}.json": ".ResourceKind", "{{.Kind.json": "template",
		"http://{{.Group}}/a.json": "host", "http://127.0.0.1{{.Group}}/a.json": "host",
		"http://127.0.0.1:{{.Version}}/a.json": "host",
	} {
		if _, err := New(text, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestNoMessageShowsAPassword(t *testing.T) {
	address, _ := serve(t, answer(http.StatusForbidden, ""))
	host := strings.TrimPrefix(address, "http://")
	for _, scheme := range []string{"http", "HTTP", "ftp"} {
		for _, first := range []string{"hunter", "77777"} {
			for _, sign := range []string{"/", "?", "#", "@", "@a/", "/@", "?/", "%", "%2F", " ", ":", "{{", "{{a}}"} {
				text := scheme + "://me:" + first + sign + "hunter@" + host + "/a"
				l, err := New(text, Options{})
				if err == nil {
					_, err = l.Find(kiln)
				}
				says := fmt.Sprint(WithoutCredentials(text), err)
				if err == nil || strings.Contains(says, "hu") || strings.Contains(says, "77777") {
					t.Errorf("%s: %s", text, says)
				}
			}
		}
	}
	for _, text := range []string{"https://example.org/catalog@main/a.json", "schemas//a@b"} {
		if got := WithoutCredentials(text); got != text || checkURL(text) != nil {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestADocumentCannotSteerThePath(t *testing.T) {
	address, requests := serve(t, answer(http.StatusOK, kilnSchema))
	l := open(t, address, Options{})
	for _, text := range []string{"..", "a/b", `a\b`, "a?b", "a#b", "%2e", "a@b", "{{.Kind}}", ""} {
		for _, kind := range []Kind{{text, "v1", "Kiln"}, {"example.org", text, "Kiln"}, {"example.org", "v1", text}} {
			if got, err := l.Find(kind); got != nil || err != nil || requests.Load() > 0 {
				t.Fatalf("%v: got %v, %v", kind, got, err)
			}
		}
	}
}

func TestNeighbours(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "s/example.org/kiln_v2.json", "s/example.org/oven_v1.json", "s/example.com/kiln_v1.json",
		"s/example.net/oven_v1.json", "kiln_v3.json")
	l := open(t, "s", Options{})
	want := []Kind{{"example.com", "v1", "Kiln"}, {"example.org", "v2", "Kiln"}, {"example.org", "v1", "oven"}}
	if got := l.Neighbours(kiln); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	if got := l.Neighbours(Kind{"..", "v4", "Kiln"}); got != nil {
		t.Errorf("outside the folder: %v", got)
	}
}

func TestFailuresOfAServer(t *testing.T) {
	elsewhere, requestsElsewhere := serve(t, answer(http.StatusOK, kilnSchema))
	for name, c := range map[string]struct {
		handle   func(http.ResponseWriter, *http.Request, int32)
		says     string
		requests int32
	}{
		"not found": {answer(http.StatusNotFound, ""), "<nil>", 1},
		"forbidden": {answer(http.StatusForbidden, ""), "403 Forbidden", 1},
		"broken":    {answer(http.StatusBadGateway, ""), "after 3 tries", 3},
		"busy":      {answer(http.StatusTooManyRequests, ""), "429", 3},
		"a page":    {answer(http.StatusOK, "<html>"), "no JSON Schema", 1},
		"an error":  {answer(http.StatusOK, errorBody), "no JSON Schema", 1},
		"too large": {answer(http.StatusOK, strings.Repeat(" ", largest+1)), "limit of 32 MiB", 1},
		"cut short": {func(w http.ResponseWriter, _ *http.Request, _ int32) {
			w.Header().Set("Content-Length", "9")
		}, "EOF", 3},
		"redirected": {func(w http.ResponseWriter, r *http.Request, _ int32) {
			http.Redirect(w, r, elsewhere, http.StatusFound)
		}, "redirects to " + elsewhere, 1},
	} {
		address, requests := serve(t, c.handle)
		cache := t.TempDir()
		withTokens := strings.Replace(address, "//", "//me:hunter2@", 1) + folderLayout + "?token=hunter2"
		got, err := open(t, withTokens, Options{Cache: cache}).Find(kiln)
		says := fmt.Sprint(err)
		if got != nil || !strings.Contains(says, c.says) || strings.Contains(says, "hunter2") {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
		if kept, _ := os.ReadDir(cache); len(kept) > 0 || requests.Load() != c.requests {
			t.Errorf("%s: kept %v after %d requests", name, kept, requests.Load())
		}
	}
	if requestsElsewhere.Load() > 0 {
		t.Error("a redirect was followed to another server")
	}
}

func TestASilentServerTimesOut(t *testing.T) {
	address, _ := serve(t, func(_ http.ResponseWriter, r *http.Request, _ int32) { <-r.Context().Done() })
	l := open(t, address, Options{})
	l.store.(*server).client.Timeout = 10 * time.Millisecond
	if _, err := l.Find(kiln); !strings.Contains(fmt.Sprint(err), "after 3 tries") {
		t.Errorf("got %v", err)
	}
}

func TestADownloadIsRetriedAndKeptForADay(t *testing.T) {
	address, requests := serve(t, func(w http.ResponseWriter, r *http.Request, nth int32) {
		if nth == 1 || r.URL.Path != "/example.org/kiln_v1.json" {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		_, _ = io.WriteString(w, kilnSchema)
	})
	cache := t.TempDir()
	run := func(want int32) (kept string) {
		t.Helper()
		if got, err := open(t, address, Options{Cache: cache}).Find(kiln); got == nil || requests.Load() != want {
			t.Fatalf("got %v, %v after %d requests, want %d", got, err, requests.Load(), want)
		}
		files, _ := filepath.Glob(filepath.Join(cache, "*"))
		return files[0]
	}
	run(2)
	kept := run(2)
	if err := os.Chtimes(kept, time.Time{}, time.Now().Add(-keptFor)); err != nil {
		t.Fatal(err)
	}
	run(3)
	if err := os.WriteFile(kept, []byte("{"), 0o600); err != nil {
		t.Fatal(err)
	}
	run(4)
	// Release 0.3.0 took this for a schema, and kept it.
	if err := os.WriteFile(kept, []byte(errorBody), 0o600); err != nil {
		t.Fatal(err)
	}
	run(5)
	run(5)
}
