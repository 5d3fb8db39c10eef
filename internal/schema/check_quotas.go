package schema

import (
	"fmt"
	"slices"
	"strings"

	"yamlsplit/internal/document"
)

// limitsInOrder checks one item of a LimitRange.
func limitsInOrder(item Value) {
	order := []string{"min", "defaultRequest", "default", "max"}
	below := map[string]Value{} // for each resource, its value in the last field that has it
	belowField := map[string]string{}
	for _, field := range order {
		for name, v := range item.field(field).entries() {
			lower, ok := below[name]
			switch {
			case !ok:
			case lower.amount().Cmp(*v.amount()) > 0:
				lower.Report(Conflict,
					fmt.Sprintf("the %s of %s is above its %s (%s)", belowField[name], v.Label(), field, v.Show()),
					"keep min, defaultRequest, default and max in rising order")
			case belowField[name] == "defaultRequest" && !canOvercommit(name) && !lower.amount().Equal(*v.amount()):
				lower.Report(Conflict, fmt.Sprintf("the defaultRequest of %s must equal its %s", v.Label(), field),
					"make the two equal")
			}
			below[name], belowField[name] = v, field
		}
	}
}

func ratioWithinBounds(item Value) {
	least, most := item.field("min").byKey(), item.field("max").byKey()
	for name, v := range item.field("maxLimitRequestRatio").entries() {
		low, _ := least.get(name)
		high, _ := most.get(name)
		if !low.isSet() || !high.isSet() {
			continue
		}
		span := float64(high.amount().MilliValue()) / float64(low.amount().MilliValue())
		if ratio := float64(v.amount().MilliValue()) / 1000; ratio > span && span >= 1 {
			v.Report(Conflict, fmt.Sprintf("the ratio for %s is above max divided by min (%.4g)", v.Label(), span),
				"lower it")
		}
	}
}

func claimLimitHasStorage(item Value) {
	hasStorage := func(field string) bool { return item.field(field).Get("storage").Kind() != document.Missing }
	if item.field("type").is("PersistentVolumeClaim") && !hasStorage("min") && !hasStorage("max") && item.Sound() {
		item.lacks("min.storage", "max.storage")
	}
}

func containerResources(amounts Value) {
	for _, v := range amounts.entries() {
		v.key().checkFormat(formatNamed("container-resource"))
	}
}

// scopesFitQuota checks that a quota's scopes can hold at once, and that each covers all its resources.
func scopesFitQuota(spec Value) {
	var selected []Value
	for expression := range spec.field("scopeSelector", "matchExpressions").items() {
		selected = append(selected, expression.field("scopeName"))
	}
	for _, scopes := range [][]Value{slices.Collect(spec.field("scopes").items()), selected} {
		seen := map[string]bool{}
		for _, scope := range scopes {
			name := scope.text()
			if seen[name] || spec.w.doubt {
				continue
			}
			seen[name] = true
			if seen["Not"+name] || strings.HasPrefix(name, "Not") && seen[name[len("Not"):]] {
				scope.Report(Conflict, "no pod is in both "+scope.Show()+" and its opposite", "delete one of the two")
			}
			scope.checkCovers(spec.field("hard"))
		}
	}
}

func (v Value) checkCovers(hard Value) {
	for name, amount := range hard.entries() {
		covers := name == "pods" || !v.is("BestEffort") && (withoutSide(name) == "cpu" || withoutSide(name) == "memory")
		if v.is("VolumeAttributesClass") {
			covers = name == "persistentvolumeclaims" || name == "requests.storage"
		}
		if !covers && !strings.Contains(name, "/") {
			amount.key().Report(Conflict,
				fmt.Sprintf("a quota with the scope %s cannot limit %s", v.Show(), amount.Label()),
				"move it to a quota that has no scope")
		}
	}
}
