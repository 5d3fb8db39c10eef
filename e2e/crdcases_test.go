//go:build e2e

package e2e

import (
	"testing"

	"yamlsplit/internal/testkit"
	"yamlsplit/internal/testkit/crdcases"
)

// The verdicts that the unit tests expect must be the server's.
func TestCRDCasesAreTheServers(t *testing.T) {
	c := openCourt(t, plainServer)
	agrees := func(name string, given crdcases.Object) (o object, accepted bool) {
		o = testkit.Lines[object](t, given.JSON)[0]
		refusal := c.refusal(o)
		if (refusal == "") != (given.Says == "") {
			t.Errorf("%s: %.300s\nthe case says %q, and the server %q", name, given.JSON, given.Says, refusal)
		}
		return o, refusal == ""
	}
	cases := crdcases.All(t)
	for _, each := range cases {
		if crd, accepted := agrees(each.Name, each.CRD); accepted {
			c.create(crd)
		}
	}
	// The resources come last, since the server delays each request for a kind that is only seconds old.
	for _, each := range cases {
		for _, resource := range each.Resources {
			agrees(each.Name, resource)
		}
	}
}
