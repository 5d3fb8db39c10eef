package change

import (
	"fmt"
	"testing"

	"yamlsplit/internal/gitops"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/pipeline"
)

// claims returns a release with a claim of one name in many namespaces.
func claims(count int, prefix string) []*Part {
	var text []byte
	for i := range count {
		text = fmt.Appendf(text,
			"---\n{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: %s%d}}\n", prefix, i)
	}
	return []*Part{{
		Deployment: &gitops.Deployment{Delivery: kube.Delivery{Tool: kube.Helm}}, IsWanted: true,
		Inputs: []Input{{Name: "claims", Text: text, IsOutput: true}},
	}}
}

func TestWorkGrowsLinearly(t *testing.T) {
	allocations := func(count int) float64 {
		return testing.AllocsPerRun(1, func() {
			found := Compare(Sides{
				Base: claims(count, "old"), Head: claims(count, "new"), IsExport: true,
				Reading: pipeline.Options{MaxDocumentSize: 1 << 20},
			})
			if len(found.Deletions) != count {
				t.Errorf("%d of %d claims are deleted", len(found.Deletions), count)
			}
		})
	}
	if few, many := allocations(200), allocations(800); many > 6*few {
		t.Errorf("four times the objects take %.0f allocations in place of %.0f", many, few)
	}
}
