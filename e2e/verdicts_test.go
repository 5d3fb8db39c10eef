//go:build e2e

package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"yamlsplit/internal/schema/lifecycle"
	"yamlsplit/internal/testkit/verdicts"
)

var updateFlag = flag.Bool("update", false, "rewrite the record of verdicts with those of the servers")

// The verdicts that the unit tests replay must be the servers'.
func TestRecordedVerdictsAreTheServers(t *testing.T) {
	record := verdicts.Read()
	for _, s := range servers(plainServer, oldServer) {
		t.Run(s.String(), func(t *testing.T) {
			c := openCourt(t, s)
			column := slices.Index(record.Releases, c.release)
			if column < 0 {
				t.Fatalf("the record has no verdicts of %s", c.release)
			}
			c.servesWhatTheTableSays()
			for _, each := range record.Cases {
				var o object
				if err := yaml.Unmarshal([]byte(each.Object), &o); err != nil {
					t.Fatalf("verdicts.txt:%d: %v", each.Line, err)
				}
				verdict, reason := c.verdict(o)
				if *updateFlag {
					each.Verdicts[column] = verdict
				} else if verdict != each.Verdicts[column] {
					t.Errorf("verdicts.txt:%d: the verdict is %c, not %c %s",
						each.Line, verdict, each.Verdicts[column], reason)
				}
			}
		})
	}
	if *updateFlag {
		must(t, os.WriteFile("../internal/testkit/verdicts/verdicts.txt", []byte(record.Text()), 0o600))
	}
}

func (c court) servesWhatTheTableSays() {
	release, err := lifecycle.ParseRelease(c.release)
	must(c.t, err)
	for _, kind := range lifecycle.Kinds() {
		for _, api := range lifecycle.Versions(kind) {
			want := api.Introduced <= release && !api.IsRemovedIn(release) && !api.IsOffByDefault()
			isServed := c.collection(object{"apiVersion": api.APIVersion, "kind": kind}) != ""
			if isServed != want && !slices.Contains(notResources, kind) {
				c.t.Errorf("%s of %s: served is %t", kind, api.APIVersion, isServed)
			}
		}
	}
}

// notResources are kinds that the server takes only as subresources or sends to webhooks.
var notResources = []string{"Eviction"}

func (c court) verdict(o object) (v verdicts.Verdict, reason string) {
	collection := c.collection(object{
		"apiVersion": o["apiVersion"], "kind": o["kind"], "metadata": map[string]any{"namespace": "default"},
	})
	if collection == "" {
		return verdicts.NotServed, ""
	}
	answer, err := c.request("POST", collection+"?dryRun=All&fieldValidation=Strict", o.json())
	if err != nil {
		return verdicts.Refused, err.Error()
	}
	if refusal := c.laterRefusal(o); refusal != "" {
		return verdicts.Refused, refusal
	}
	var stored map[string]any
	must(c.t, json.Unmarshal(answer, &stored))
	if path := droppedField(o, stored); path != "" {
		return verdicts.Dropped, path
	}
	return verdicts.Accepted, ""
}

// droppedField returns the path of a field that the server left out, or whose text it replaced. It is "" if none is.
func droppedField(sent, stored map[string]any) string {
	kept := map[string]place{}
	for _, p := range fieldPlaces("", stored, nil) {
		kept[p.path] = p
	}
	for _, p := range fieldPlaces("", sent, nil) {
		isServers := strings.HasPrefix(p.path, ".status") || strings.HasPrefix(p.path, ".metadata")
		isZero := slices.Contains([]string{"", "0", "[]"}, fmt.Sprint(p.value))
		if after, isKept := kept[p.path]; !isServers && !isZero && (!isKept || isText(p) && after.text() != p.text()) {
			return p.path
		}
	}
	return ""
}
