package schema

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

const hugePages = "hugepages-"

func isBasicResource(name string) bool {
	return name == "cpu" || name == "memory" || name == "ephemeral-storage"
}

// isExtended reports whether a resource is a device or the like, which Kubernetes only counts.
func isExtended(name string) bool {
	return strings.Contains(name, "/") && !strings.Contains(name, "kubernetes.io/")
}

func isContainerResource(name string) bool {
	if isExtended(name) {
		return !strings.HasPrefix(name, "requests.") && IsLabelKey("requests."+name)
	}
	return isBasicResource(name) || IsLabelKey(name) && (strings.HasPrefix(name, hugePages) || strings.Contains(name, "/"))
}

func isPodResource(name string) bool {
	return name == "cpu" || name == "memory" || strings.HasPrefix(name, hugePages)
}

func isObjectCount(name string) bool {
	switch name {
	case "pods", "services", "services.nodeports", "services.loadbalancers", "replicationcontrollers", "resourcequotas",
		"secrets", "configmaps", "persistentvolumeclaims":
		return true
	}
	return false
}

// withoutSide returns "cpu" for "requests.cpu" and "limits.cpu".
func withoutSide(name string) string {
	if rest, ok := strings.CutPrefix(name, "requests."); ok {
		return rest
	}
	return strings.TrimPrefix(name, "limits.")
}

func isQuotaResource(name string) bool {
	return IsLabelKey(name) && (strings.Contains(name, "/") || isObjectCount(name) || name == "requests.storage" ||
		isBasicResource(withoutSide(name)) || hasAnyPrefix(name, hugePages, "requests."+hugePages))
}

func isResource(name string) bool { return name == "storage" || isQuotaResource(name) }

func isResourceField(s string) bool {
	name := withoutSide(s)
	return name != s && (isBasicResource(name) || strings.HasPrefix(name, hugePages))
}

func isLimitType(s string) bool {
	return s == "Container" || s == "Pod" || s == "PersistentVolumeClaim" || strings.Contains(s, "/") && IsLabelKey(s)
}

// wholeAmounts finds the fractions of what cannot be divided.
func wholeAmounts(amounts Value) {
	for name, v := range amounts.entries() {
		isCount := isObjectCount(name) || isExtended(name) && !strings.HasPrefix(name, "requests.")
		isBytes := slices.Contains([]string{"memory", "storage", "ephemeral-storage"}, withoutSide(name))
		switch {
		case !isCount && !isBytes, v.amount().MilliValue()%1000 == 0:
		case isCount:
			v.Report(BadValue, v.Label()+" must be a whole number"+v.butIs(), "round it")
		case strings.HasSuffix(v.Text(), "m"):
			v.Report(Unwise, v.Show()+` is in thousandths of a byte`, `write "Mi" or "M" for megabytes`)
		default:
			v.Report(Unwise, v.Show()+" is not a whole number of bytes", "write a whole number of a smaller unit")
		}
	}
}

func wholePages(amounts Value) {
	for name, v := range amounts.entries() {
		size, isPages := strings.CutPrefix(name, hugePages)
		if !isPages {
			continue
		}
		page, ok := parseQuantity(size)
		if !ok || page.Value() <= 0 {
			v.key().Report(BadValue, v.Label()+" names no size of page", `write it like "hugepages-2Mi"`)
		} else if v.amount().Value()%page.Value() != 0 {
			v.Report(BadValue, v.Show()+" is not a whole number of pages", "write a multiple of "+page.String())
		}
	}
}

// canOvercommit reports whether a resource's request may be below its limit.
func canOvercommit(name string) bool { return !isExtended(name) && !strings.HasPrefix(name, hugePages) }

func requestsWithinLimits(resources Value) {
	limits := resources.field("limits").byKey()
	for name, request := range resources.field("requests").entries() {
		limit, isLimited := limits[name]
		if !isLimited {
			if !canOvercommit(name) {
				request.Report(Missing, request.Label()+" has a request and no limit", "add an equal limit")
			}
			continue
		}
		switch order := request.amount().Cmp(*limit.amount()); {
		case order != 0 && !canOvercommit(name):
			request.Report(Conflict, fmt.Sprintf("the request for %s must equal its limit (%s)", request.Label(), limit.Show()),
				"make the two equal")
		case order > 0:
			request.Report(Conflict,
				fmt.Sprintf("the request for %s (%s) is above its limit (%s)", request.Label(), request.Show(), limit.Show()),
				"lower the request, or raise the limit")
		}
	}
}

func pagesBesideMemory(resources Value) {
	var pages Value
	for _, side := range []string{"limits", "requests"} {
		for name, v := range resources.field(side).entries() {
			if name == "cpu" || name == "memory" {
				return
			}
			if strings.HasPrefix(name, hugePages) {
				pages = v
			}
		}
	}
	if pages.isSet() {
		pages.key().Report(Missing, `huge pages need "cpu" or "memory" beside them`, "add a request or a limit for one")
	}
}

// containersWithinPod compares the containers' resources with those of the whole pod.
func containersWithinPod(pod Value) {
	resources := pod.field("resources")
	if !resources.isSet() {
		return
	}
	limits, totals := resources.field("limits").byKey(), map[string]resource.Quantity{}
	for container := range pod.field("containers").items() {
		for name, v := range container.field("resources", "limits").entries() {
			if limit, ok := limits[name]; ok && v.amount().Cmp(*limit.amount()) > 0 {
				v.Report(Conflict, fmt.Sprintf("the limit for %s is above the pod's (%s)", v.Label(), limit.Show()),
					"lower it, or raise the pod's limit")
			}
		}
		for name, v := range container.field("resources", "requests").entries() {
			total := totals[name]
			total.Add(*v.amount())
			totals[name] = total
		}
	}
	for name, v := range resources.field("requests").entries() {
		if total := totals[name]; total.Cmp(*v.amount()) > 0 {
			v.Report(Conflict, fmt.Sprintf("the containers together request more of %s (%s)", v.Label(), total.String()),
				"raise the pod's request, or lower theirs")
		}
	}
}

func resourceDivisor(selector Value) {
	divisor := selector.field("divisor")
	units := []string{"1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"}
	hint := `write a unit, like "1", "1M" or "1Mi"`
	if withoutSide(selector.field("resource").text()) == "cpu" {
		units, hint = []string{"1", "1m"}, `write "1" or "1m"`
	}
	if q, _ := ParseQuantity(divisor.Node); !q.IsZero() && !slices.Contains(units, q.String()) {
		divisor.Report(BadValue, divisor.Show()+" is not a divisor for this resource", hint)
	}
}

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
				lower.Report(Conflict, fmt.Sprintf("the %s of %s is above its %s (%s)", belowField[name], v.Label(), field, v.Show()),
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
		if !least[name].isSet() || !most[name].isSet() {
			continue
		}
		span := float64(most[name].amount().MilliValue()) / float64(least[name].amount().MilliValue())
		if ratio := float64(v.amount().MilliValue()) / 1000; ratio > span && span >= 1 {
			v.Report(Conflict, fmt.Sprintf("the ratio for %s is above max divided by min (%.4g)", v.Label(), span), "lower it")
		}
	}
}

func claimLimitHasStorage(item Value) {
	if item.field("type").is("PersistentVolumeClaim") && !item.has("min", "storage") && !item.has("max", "storage") {
		item.lacks("min.storage", "max.storage")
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
			amount.key().Report(Conflict, fmt.Sprintf("a quota with the scope %s cannot limit %s", v.Show(), amount.Label()),
				"move it to a quota that has no scope")
		}
	}
}

func containerResources(amounts Value) {
	for _, v := range amounts.entries() {
		v.key().checkFormat(formatNamed("container-resource"))
	}
}
