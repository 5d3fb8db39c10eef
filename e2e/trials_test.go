//go:build e2e

package e2e

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"yamlsplit/internal/testkit"
)

// court is a server that gives verdicts on objects.
type court struct {
	*cluster
	release    string
	namespaces map[string]string // what the server said to each name
}

func openCourt(t *testing.T, s server) court {
	c := court{cluster: startServer(t, s, "ServiceAccount"), namespaces: map[string]string{"default": ""}}
	c.release = c.version()
	return c
}

// holdTrials has a new server judge the inputs, and then mistakes in those that it accepts.
func holdTrials(t *testing.T, s server) (r record) {
	originals := objectsOf(t, append([]string{"--skip-non-k8s"}, trialInputs(t)...)...)
	c := openCourt(t, s)
	r.Version = c.release
	r.CRDs = c.install(originals)
	isCustom := map[string]bool{}
	for _, crd := range r.CRDs {
		isCustom[crd.text("spec", "group")] = true
	}

	all := slices.Concat(mistakes, []mistake{c.addedField(), borrowedField(originals)})
	sound := map[bool][]object{}
	for _, o := range originals {
		if c.collection(o) == "" {
			continue
		}
		group, _, _ := strings.Cut(o.text("apiVersion"), "/")
		tr := trial{Custom: isCustom[group], Of: o.String(), Refusal: c.refusal(o), Object: o.json()}
		r.trials = append(r.trials, tr)
		if tr.Refusal == "" {
			sound[tr.Custom] = append(sound[tr.Custom], o)
		} else {
			t.Logf("the server refuses %s as it is: %s", o, tr.Refusal)
		}
	}
	g := testkit.NewGenerator(*seedFlag)
	for _, custom := range []bool{false, true} {
		r.trials = append(r.trials, c.tryMistakes(g, all, sound[custom], custom)...)
	}
	return r
}

func trialInputs(t *testing.T) (paths []string) {
	globs := strings.Split(*inputsFlag, ",")
	if *inputsFlag == "" {
		globs = append(testkit.Corpus(t), testkit.Shared(t, "gateway-api")+"/*.yaml", "testdata/kinds/*.yaml")
	}
	for _, glob := range globs {
		matches, err := filepath.Glob(glob)
		if len(matches) == 0 {
			t.Fatalf("nothing matches %s (%v)", glob, err)
		}
		paths = append(paths, matches...)
	}
	return paths
}

// tryMistakes gives every object the same chance for half of the mistakes, and every kind for the other half.
func (c court) tryMistakes(g *testkit.Generator, all []mistake, objects []object, custom bool) (trials []trial) {
	count := cmp.Or(*countFlag, 5000)
	if *countFlag == 0 && testing.Short() {
		count = 1000
	}
	byKind := map[string][]object{}
	for _, o := range objects {
		byKind[o.text("kind")] = append(byKind[o.text("kind")], o)
	}
	kinds := slices.Sorted(maps.Keys(byKind))
	for len(trials) < count && len(objects) > 0 {
		pool := objects
		if len(trials)%2 == 0 {
			pool = byKind[g.Pick(kinds...)]
		}
		original := pool[g.IntN(len(pool))]
		text := original.json()
		o := testkit.Lines[object](c.t, text)[0]
		if how := makeMistake(g, all, o); how != "" && !bytes.Equal(o.json(), text) {
			tr := trial{Custom: custom, Of: original.String(), Mistake: how, Refusal: c.refusal(o), Object: o.json()}
			trials = append(trials, tr)
		}
	}
	return trials
}

func (c court) version() string {
	answer, err := c.request("GET", "/version", nil)
	must(c.t, err)
	var version struct{ Major, Minor string }
	must(c.t, json.Unmarshal(answer, &version))
	return version.Major + "." + version.Minor
}

// install creates the CRDs that the objects need, the first of each name, and returns them.
func (c court) install(objects []object) (installed []object) {
	needed := map[string]bool{}
	for _, o := range objects {
		group, _, _ := strings.Cut(o.text("apiVersion"), "/")
		needed[group+"/"+o.text("kind")] = true
	}
	for _, o := range objects {
		groupKind := o.text("spec", "group") + "/" + o.text("spec", "names", "kind")
		if o.text("kind") != "CustomResourceDefinition" || !needed[groupKind] || c.refusal(o) != "" {
			continue
		}
		crd := testkit.Lines[object](c.t, o.json())[0]
		delete(crd.at("spec"), "conversion") // the server would call its webhook
		c.create(crd)
		needed[groupKind] = false
		installed = append(installed, crd)
	}
	return installed
}

// create returns once the server lists the CRD's kind in every version that it serves.
func (c court) create(crd object) {
	_, err := c.request("POST", c.collection(crd), crd.json())
	must(c.t, err)
	versions, _ := crd.at("spec")["versions"].([]any)
	isPending := func(entry any) bool {
		version, _ := entry.(map[string]any)
		apiVersion := fmt.Sprint(crd.text("spec", "group"), "/", version["name"])
		resource := object{"apiVersion": apiVersion, "kind": crd.text("spec", "names", "kind")}
		return version["served"] == true && c.collection(resource) == ""
	}
	for range 600 {
		if !slices.ContainsFunc(versions, isPending) {
			return
		}
		time.Sleep(100 * time.Millisecond)
	}
	c.t.Fatalf("the server does not serve %s", crd)
}

// refusal returns why kubectl create would fail in a cluster that has the object's namespace, or "".
func (c court) refusal(o object) string {
	namespace := cmp.Or(o.text("metadata", "namespace"), "default")
	address := object{"apiVersion": o["apiVersion"], "kind": o["kind"]}
	address["metadata"] = map[string]any{"namespace": url.PathEscape(namespace)}
	collection := c.collection(address)
	if collection == "" {
		return "no such kind in this API version"
	}
	if strings.Contains(collection, "/namespaces/") {
		if _, tried := c.namespaces[namespace]; !tried {
			c.namespaces[namespace] = c.post("/api/v1/namespaces", object{"metadata": object{"name": namespace}})
		}
		if refusal := c.namespaces[namespace]; refusal != "" {
			return refusal
		}
	}
	return cmp.Or(c.post(collection+"?dryRun=All&fieldValidation=Strict", o), c.laterRefusal(o))
}

// laterRefusal returns why a StatefulSet would get no pod. Before 1.34, the server takes
// much in its templates that it refuses once the controller sends the pods and the claims.
func (c court) laterRefusal(set object) string {
	if set.text("kind") != "StatefulSet" || c.release >= "1.34" {
		return ""
	}
	const path = "/api/v1/namespaces/default/%s?dryRun=All"
	spec := testkit.Lines[object](c.t, set.json())[0].at("spec")
	pod := spec.at("template", "spec")
	if pod == nil {
		return "the template has no spec"
	}
	volumes, _ := pod["volumes"].([]any)
	templates, _ := spec["volumeClaimTemplates"].([]any)
	for _, entry := range templates {
		fields, _ := entry.(map[string]any)
		claim := object{"metadata": object{"name": "a"}, "spec": fields["spec"]}
		if refusal := c.post(fmt.Sprintf(path, "persistentvolumeclaims"), claim); refusal != "" {
			return refusal
		}
		name := object(fields).text("metadata", "name")
		volumes = slices.DeleteFunc(volumes, func(volume any) bool {
			fields, _ := volume.(map[string]any)
			return fields["name"] == name
		})
		volumes = append(volumes, object{"name": name, "persistentVolumeClaim": object{"claimName": "a"}})
	}
	pod["volumes"], pod["hostname"], pod["subdomain"] = volumes, "a", spec["serviceName"]
	return c.post(fmt.Sprintf(path, "pods"), object{"metadata": object{"name": "a"}, "spec": pod})
}

// post returns the server's message if it refuses the object. It looks for one of the same name last of all.
func (c court) post(path string, o object) string {
	request, err := http.NewRequest("POST", c.url+path, bytes.NewReader(o.json()))
	must(c.t, err)
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/json")
	response, err := c.client.Do(request)
	if errors.Is(err, io.EOF) { // its handler panics on a few objects
		return "the server drops the request"
	}
	must(c.t, err)
	defer response.Body.Close()
	var status struct{ Message string }
	err = json.NewDecoder(response.Body).Decode(&status)
	if response.StatusCode < 300 || response.StatusCode == http.StatusConflict {
		return ""
	}
	must(c.t, err)
	return cmp.Or(status.Message[:min(len(status.Message), 500)], response.Status)
}
