package schema

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation"

	"yamlsplit/internal/testkit"
)

func TestNameRulesAgreeWithAPIMachinery(t *testing.T) {
	g := testkit.NewGenerator(10)
	for range 20_000 {
		name := ""
		for range g.IntN(6) {
			name += g.Pick("a", "a", "7", "Z", "-", "_", ".", "/", ":", "é", strings.Repeat("a", 61), strings.Repeat("a", 125))
		}
		got := [...]bool{IsLabel(name), IsSubdomain(name), IsLabelKey(name), IsLabelValue(name), IsDataKey(name)}
		for i, validate := range []func(string) []string{
			validation.IsDNS1123Label, validation.IsDNS1123Subdomain, validation.IsQualifiedName, validation.IsValidLabelValue, validation.IsConfigMapKey,
		} {
			if faults := validate(name); got[i] != (len(faults) == 0) {
				t.Fatalf("rule %d gives %v for %q, and apimachinery %q", i, got[i], name, faults)
			}
		}
	}
}
