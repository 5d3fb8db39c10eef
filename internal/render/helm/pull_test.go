package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestARangeGivesTheHighestVersion(t *testing.T) {
	versions := []string{"1.2.3", "v1.10.0", "1.9.0", "2.0.0-rc.1", "latest"}
	for within, want := range map[string]string{
		"*": "v1.10.0", "~1.2": "1.2.3", "<1.10": "1.9.0", "1.10.0": "v1.10.0", ">=2.0.0-0": "2.0.0-rc.1",
		"2.x": "", "newest": "",
	} {
		if got := highestIn(versions, within); got != want {
			t.Errorf("%s gives %q, want %q", within, got, want)
		}
	}
}

func TestAChartIsPulledOnceWithOrWithoutItsV(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "c.tgz", archive("c/Chart.yaml", chartYAML))
	r := fakeHelm(t, `echo "$3" >>asked
		test "$3" = --version=v1.0.0 || { echo "Error: a.invalid/c: not found" >&2; exit 1; }
		cp c.tgz "${2#*=}"`)
	r.Program.Cache = t.TempDir()
	address := Address{URL: "oci://a.invalid", Name: "c", Version: "1.0.0", IgnoresV: true}
	for range 2 {
		if folder, err := r.Program.fetch(r.Pool, address); err != nil || !isCached(folder) {
			t.Fatalf("got %q and %v", folder, err)
		}
	}
	if asked, _ := os.ReadFile("asked"); string(asked) != "--version=1.0.0\n--version=v1.0.0\n" {
		t.Errorf("Helm was asked for %q", asked)
	}
	address.IgnoresV = false
	if _, err := r.Program.fetch(r.Pool, address); kindOf(err) != "absent" {
		t.Errorf("a tag is taken for another: %v", err)
	}
}

func TestPlainHTTPIsOnlyForLoopbackOrOnRequest(t *testing.T) {
	r := fakeHelm(t, `test "$4" = --plain-http && exit
		echo "Error: http: server gave HTTP response to HTTPS client" >&2; exit 1`)
	for address, want := range map[Address]bool{
		{URL: "oci://127.0.0.1:1"}:                 true,
		{URL: "oci://a.invalid"}:                   false,
		{URL: "oci://a.invalid", AllowsHTTP: true}: true,
	} {
		if err := r.Program.pull(r.Pool, address, t.TempDir()); (err == nil) != want {
			t.Errorf("%v: %v", address, err)
		}
	}
}

func kindOf(err error) string {
	if _, is := errors.AsType[*absence](err); is {
		return "absent"
	} else if _, is := errors.AsType[*unusableError](err); is {
		return "counted"
	}
	return fmt.Sprint(err)
}

func TestWhyAPullFailsIsSaidWithoutTheServersWords(t *testing.T) {
	const (
		fetch  = `Error: looks like "http://a" is not a valid chart repository or cannot be reached: `
		get    = `Error: GET "https://a/v2/c/manifests/1.0.0?token=hunter2": `
		memory = "fatal error: runtime: out of memory\n\nruntime stack:\n\truntime/panic.go:1229 +0x48"
	)
	check := func(said, want string, err error) {
		if got := kindOf(err); !strings.HasPrefix(got, want) || strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Errorf("%s\ngives %q, want %q", said, got, want)
		}
	}
	for said, want := range map[string]string{
		fetch + "failed to fetch http://me:hunter2@a/index.yaml : 404 Not Found":    "absent",
		fetch + "failed to fetch http://a/index.yaml : 500 not with hunter2":        "it answers with the HTTP",
		fetch + `transport connection broken: malformed HTTP response "hunter2"`:    "malformed HTTP response",
		fetch + `error unmarshaling JSON: json: unknown field "hunter2"`:            "what it sent is no index",
		"...Unable to get an update:\n\tfailed to fetch http://a : 401 Who are you": "it refuses the login",
		memory: "its index is too large",
		"":     "<nil>",
	} {
		check(said, want, indexFailure(said, Address{URL: "http://me:hunter2@a"}))
	}
	for said, want := range map[string]string{
		`Error: failed to perform "FetchReference" on source: a/c:1.0.0: not found`: "absent",
		"Error: could not locate a version matching provided version string 3.x":    "absent",
		`Error: invalid reference: invalid repository "Web"`:                        "absent",
		`Error: invalid reference: invalid digest "sha256:12"`:                      "absent",
		"Error: unable to locate any tags in provided repository: oci://a/c":        "counted",
		"Error: Unable to locate any tags in provided repository: oci://a/c":        "counted",
		"Error: manifest does not contain minimum number of descriptors (2)":        "counted",
		memory: "counted",
		get + "response status code 404: name unknown":            "absent",
		get + "response status code 403: denied: hunter2":         "it refuses the login",
		get + "basic credential not found":                        "it refuses the login",
		get + "response status code 503: user hunter2: not found": "it answers with the HTTP status 503",
		get + "dial tcp 127.0.0.1:401: connect: refused":          "dial tcp 127.0.0.1:401",
		get + "tls: failed to verify certificate":                 "tls: failed to verify certificate",
		"Error: open /cache/c.tgz: permission denied":             "permission denied",
		"Error: something new about hunter2":                      "helm failed",
	} {
		check(said, want, chartFailure(said, Address{URL: "oci://a", Name: "c"}))
	}
}

// unpacked returns the files that come of an archive's entries. They have no content, whatever their sizes.
func unpacked(t *testing.T, headers ...tar.Header) (names []string, err error) {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	w := tar.NewWriter(zipped)
	for _, header := range headers {
		_ = w.WriteHeader(&header)
	}
	_ = w.Close()
	_ = zipped.Close()
	top := t.TempDir()
	write(t, filepath.Join(top, "c.tgz"), packed.String())
	err = unpack(filepath.Join(top, "c.tgz"), filepath.Join(top, "to"))
	_ = fs.WalkDir(os.DirFS(top), ".", func(name string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() && name != "c.tgz" {
			names = append(names, name)
		}
		return nil
	})
	return names, err
}

func TestOnlyAChartsOwnFilesAreUnpacked(t *testing.T) {
	headers := []tar.Header{{Name: "c/link", Typeflag: tar.TypeSymlink, Linkname: "../c.tgz"}}
	for name := range strings.FieldsSeq(`c/Chart.yaml c/../out c\..\out c\templates\a.yaml c/.helmignore c/.git/a`) {
		headers = append(headers, tar.Header{Name: name})
	}
	if names, err := unpacked(t, headers...); err != nil || fmt.Sprint(names) != "[to/Chart.yaml to/templates/a.yaml]" {
		t.Errorf("got %q and %v", names, err)
	}
}

func TestArchivesThatAreNotUnpacked(t *testing.T) {
	metadata := tar.Header{Name: "c/Chart.yaml"}
	many := []tar.Header{metadata}
	for range mostFiles + 1 {
		many = append(many, tar.Header{Name: "c/a/", Typeflag: tar.TypeDir})
	}
	for name, c := range map[string]struct {
		headers []tar.Header
		want    string
	}{
		"too many":  {many, "counted"},
		"too large": {[]tar.Header{metadata, {Name: "c/a", Size: largestChart + 1}}, "counted"},
		"cut short": {[]tar.Header{metadata, {Name: "c/a", Size: 9}}, errNoChart.Error()},
		"no chart":  {[]tar.Header{{Name: "c/a"}}, errNoChart.Error()},
	} {
		if _, err := unpacked(t, c.headers...); kindOf(err) != c.want {
			t.Errorf("%s: got %v, want %s", name, err, c.want)
		}
	}
}
