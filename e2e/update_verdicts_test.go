//go:build e2e

package e2e

import (
	"cmp"
	"os"
	"slices"
	"testing"

	"sigs.k8s.io/yaml"

	"yamlsplit/internal/testkit/verdicts"
)

// The verdicts on updates that the unit tests replay must be the servers'.
func TestRecordedUpdatesAreTheServers(t *testing.T) {
	record := verdicts.ReadUpdates()
	for _, s := range servers(plainServer, oldServer) {
		t.Run(s.String(), func(t *testing.T) {
			c := openCourt(t, s)
			column := slices.Index(record.Releases, c.release)
			if column < 0 {
				t.Fatalf("the record has no verdicts of %s", c.release)
			}
			c.addStorageClasses(nil)
			for _, each := range record.Cases {
				verdict, reason := c.updateVerdict(fromYAML(t, each.Old), fromYAML(t, each.Object))
				if verdict == verdicts.NotServed {
					t.Logf("updates.txt:%d: %s", each.Line, reason)
				}
				if *updateFlag {
					each.Verdicts[column] = verdict
				} else if verdict != each.Verdicts[column] {
					t.Errorf("updates.txt:%d: the verdict is %c, not %c %s",
						each.Line, verdict, each.Verdicts[column], reason)
				}
			}
		})
	}
	if *updateFlag {
		must(t, os.WriteFile("../internal/testkit/verdicts/updates.txt", []byte(record.Text()), 0o600))
	}
}

func fromYAML(t *testing.T, text string) (o object) {
	if err := yaml.Unmarshal([]byte(text), &o); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return o
}

func (c court) updateVerdict(old, changed object) (v verdicts.Verdict, reason string) {
	if refusal := cmp.Or(c.refusal(old), c.refusal(changed)); refusal != "" {
		return verdicts.NotServed, refusal
	}
	if _, refusal := c.deploy(old); refusal != "" {
		return verdicts.NotServed, refusal
	}
	defer c.undeploy(old)
	if refusal := c.applyDryRun(changed); refusal != "" {
		return verdicts.Refused, refusal
	}
	return verdicts.Accepted, ""
}
