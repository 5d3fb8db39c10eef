package check

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

func fieldTypes(s *subject) {
	for _, v := range s.misfits {
		// Text that is not base64 has a rule of its own in a Secret.
		if v.Shape == kube.Bytes && v.Kind() == document.String && s.IsSecret() {
			continue
		}
		at, name, found := v.Node, problem.Quote(v.key.Text()), v.Kind().String()
		if v.Key() != v.key {
			name = "an item of " + name
		} else if v.Kind() >= document.Sequence {
			at = v.key
		}
		if shown := v.Shown(); v.Kind() < document.Sequence && !s.document.MayHoldSecret() {
			found = strings.Replace(found, "a ", "the ", 1) + " " + shown
		}
		s.add(invalid(at, fmt.Sprintf("%s must be %s, not %s", name, expectations[v.Shape], found), typeHint(v)))
	}
}

// fits reports whether the server can decode the value. It takes null for any type.
func fits(v value) bool {
	kind := v.Kind()
	if kind == document.Null {
		return true
	}
	switch v.Shape {
	case kube.String:
		return kind == document.String
	case kube.Bool:
		return kind == document.Bool
	case kube.Int32:
		return isInteger(v.Node, math.MaxInt32)
	case kube.Int64:
		return isInteger(v.Node, math.MaxInt64)
	case kube.Float:
		return kind == document.Number
	case kube.IntOrString:
		return kind == document.String || isInteger(v.Node, math.MaxInt32)
	case kube.Bytes:
		_, ok := kube.DecodeBytes(v.Node)
		return ok
	case kube.Quantity:
		_, ok := kube.ParseQuantity(v.Node)
		return ok
	case kube.Time:
		_, err := time.Parse(time.RFC3339, v.Text())
		return err == nil
	case kube.List:
		return kind == document.Sequence
	case kube.Map, kube.Struct:
		return kind == document.Mapping || v.Open
	default:
		return true
	}
}

// isInteger takes 80.0 too, which kubectl sends as 80.
func isInteger(n document.Node, most float64) bool {
	f, err := strconv.ParseFloat(n.View(), 64)
	return n.Kind() == document.Number && err == nil && f == math.Trunc(f) && f <= most && f >= -most-1
}

var expectations = [...]string{
	kube.String: "a string", kube.Bool: "true or false", kube.Int32: "a whole number", kube.Int64: "a whole number",
	kube.Float: "a number", kube.IntOrString: "a whole number or a string", kube.Bytes: "base64 text", kube.Quantity: "a quantity",
	kube.Time: "a time", kube.List: "a list", kube.Map: "a mapping", kube.Struct: "a mapping",
}

func typeHint(v value) string {
	_, err := strconv.ParseFloat(v.Text(), 64)
	switch isText := v.Kind() == document.String; {
	case v.Shape == kube.List:
		return `begin each item with "- " on a line of its own`
	case v.Shape == kube.Map || v.Shape == kube.Struct:
		return `write "key: value" lines, with no dashes and a space after each colon`
	case v.Kind() >= document.Sequence:
		return `check the indentation; if this is text, put it in quotes or under "|"`
	case v.Shape == kube.String, v.Shape == kube.Bytes && !isText:
		return "put the value in quotes"
	case v.Shape == kube.Bytes:
		return "encode it with base64 -w0"
	case v.Shape == kube.Quantity:
		return "write a number with an optional suffix: m, k, M, G, T, Ki, Mi, Gi or Ti"
	case v.Shape == kube.Time:
		return "write it like 2025-01-31T12:00:00Z"
	case v.Shape == kube.Bool:
		return "write true or false, without quotes"
	case isText && err == nil:
		return "remove the quotes"
	case v.Shape != kube.Int64 && isInteger(v.Node, math.MaxFloat64):
		return "keep it within 32 bits: at most 2147483647"
	}
	return "write it in digits, with no unit"
}

func unknownFields(s *subject) {
	for _, key := range s.unknown {
		if bytes.HasPrefix(key.Bytes(), []byte("$")) { // "$patch" and its kin, in a kustomize patch
			continue
		}
		hint := "delete it, or check its indentation"
		if nearest := problem.Nearest(key.Text(), slices.Sorted(maps.Keys(key.in.Fields))); nearest != "" {
			hint = fmt.Sprintf("did you mean %q?", nearest)
		}
		typeName := key.in.Name[strings.LastIndexByte(key.in.Name, '.')+1:]
		s.warn(key.Problem(fmt.Sprintf("%s has no field %s", typeName, problem.Quote(key.Text())), hint))
	}
}
