package schema

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation"

	"yamlsplit/internal/testkit"
)

func TestNameRulesAgreeWithAPIMachinery(t *testing.T) {
	long := strings.Repeat("a", 125)
	g := testkit.NewGenerator(10)
	for range 20_000 {
		name := ""
		for range g.IntN(6) {
			name += g.Pick("a", "a", "7", "Z", "-", "_", ".", "/", ":", "é", long[:6], long[:61], long)
		}
		got := [...]bool{
			IsLabel(name), IsSubdomain(name), IsLabelKey(name), IsLabelValue(name), IsDataKey(name), IsPortName(name),
		}
		for i, validate := range []func(string) []string{
			validation.IsDNS1123Label, validation.IsDNS1123Subdomain, validation.IsQualifiedName,
			validation.IsValidLabelValue, validation.IsConfigMapKey, validation.IsValidPortName,
		} {
			if faults := validate(name); got[i] != (len(faults) == 0) {
				t.Fatalf("rule %d gives %v for %q, and apimachinery %q", i, got[i], name, faults)
			}
		}
	}
}
