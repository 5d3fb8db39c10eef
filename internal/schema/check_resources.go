package schema

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

// wholeCounts finds the fractions of objects and devices.
func wholeCounts(amounts Value) {
	for name, v := range amounts.entries() {
		isCount := isObjectCount(name) || isExtended(name) && !strings.HasPrefix(name, "requests.")
		if isCount && v.amount().MilliValue()%1000 != 0 {
			v.Report(BadValue, v.Label()+" must be a whole number"+v.butIs(), "round it")
		}
	}
}

func wholeBytes(amounts Value) {
	for name, v := range amounts.entries() {
		name = withoutSide(name)
		switch {
		case name != "memory" && name != "storage" && name != "ephemeral-storage":
		case v.amount().MilliValue()%1000 == 0:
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
		limit, isLimited := limits.get(name)
		if !isLimited {
			if !canOvercommit(name) {
				request.Report(Missing, request.Label()+" has a request and no limit", "add an equal limit")
			}
			continue
		}
		switch order := request.amount().Cmp(*limit.amount()); {
		case order != 0 && !canOvercommit(name):
			request.Report(Conflict,
				fmt.Sprintf("the request for %s must equal its limit (%s)", request.Label(), limit.Show()),
				"make the two equal")
		case order > 0:
			request.Report(Conflict,
				fmt.Sprintf("the request for %s is above its limit (%s)", request.Label(), limit.Show()),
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
			if limit, ok := limits.get(name); ok && v.amount().Cmp(*limit.amount()) > 0 {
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
			v.Report(Conflict,
				fmt.Sprintf("the containers together request more of %s (%s)", v.Label(), total.String()),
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
