package appset

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// labelSelector is Kubernetes' own, but its values may be any text.
type labelSelector struct {
	MatchLabels      map[string]string
	MatchExpressions []struct {
		Key, Operator string
		Values        []string
	}
}

func (s labelSelector) isEmpty() bool { return len(s.MatchLabels)+len(s.MatchExpressions) == 0 }

func (s labelSelector) matches(labels map[string]string) bool {
	for key, wanted := range s.MatchLabels {
		if value, exists := labels[key]; !exists || value != wanted {
			return false
		}
	}
	for _, e := range s.MatchExpressions {
		value, exists := labels[e.Key]
		isIn := exists && slices.Contains(e.Values, value)
		holds := map[string]bool{"In": isIn, "NotIn": !isIn, "Exists": exists, "DoesNotExist": !exists}
		if !holds[e.Operator] {
			return false
		}
	}
	return true
}

// flatten returns a set's values as text, under keys that are joined with dots.
func flatten(set object) map[string]string {
	flat := object{}
	addFlat(flat, "", set)
	return decode[map[string]string](flat)
}

func addFlat(set object, name string, value any) {
	inner := func(key string) string { return strings.TrimPrefix(name+"."+key, ".") }
	switch value := value.(type) {
	case object:
		for key, each := range value {
			addFlat(set, inner(key), each)
		}
	case []any:
		for i, each := range value {
			addFlat(set, inner(strconv.Itoa(i)), each)
		}
	default:
		set[name] = fmt.Sprint(value)
	}
}
