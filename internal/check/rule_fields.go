package check

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
)

func fieldTypes(s *subject) {
	for _, v := range s.Misfits {
		// Text that is not base64 has a rule of its own in a Secret.
		if v.Shape == schema.Bytes && v.Kind() == document.String && s.IsSecret() {
			continue
		}
		at, name, found := v.Node, problem.Quote(v.Above.Text()), v.Kind().String()
		if v.Key() != v.Above {
			name = "an item of " + name
		} else if v.Kind() >= document.Sequence {
			at = v.Above
		}
		if shown := v.Shown(); v.Kind() < document.Sequence && !s.document.MayHoldSecret() {
			found = strings.Replace(found, "a ", "the ", 1) + " " + shown
		}
		s.add(invalid(at, fmt.Sprintf("%s must be %s, not %s", name, expectations[v.Shape], found), typeHint(v)))
	}
}

var expectations = [...]string{
	schema.String: "a string", schema.Bool: "true or false", schema.Int32: "a whole number", schema.Int64: "a whole number",
	schema.Float: "a number", schema.IntOrString: "a whole number or a string", schema.Bytes: "base64 text", schema.Quantity: "a quantity",
	schema.Time: "a time", schema.List: "a list", schema.Map: "a mapping", schema.Struct: "a mapping",
}

func typeHint(v schema.Value) string {
	_, err := strconv.ParseFloat(v.Text(), 64)
	switch isText := v.Kind() == document.String; {
	case v.Shape == schema.List:
		return `begin each item with "- " on a line of its own`
	case v.Shape == schema.Map || v.Shape == schema.Struct:
		return `write "key: value" lines, with no dashes and a space after each colon`
	case v.Kind() >= document.Sequence:
		return `check the indentation; if this is text, put it in quotes or under "|"`
	case v.Shape == schema.String, v.Shape == schema.Bytes && !isText:
		return "put the value in quotes"
	case v.Shape == schema.Bytes:
		return "encode it with base64 -w0"
	case v.Shape == schema.Quantity:
		return "write a number with an optional suffix: m, k, M, G, T, Ki, Mi, Gi or Ti"
	case v.Shape == schema.Time:
		return "write it like 2025-01-31T12:00:00Z"
	case v.Shape == schema.Bool:
		return "write true or false, without quotes"
	case isText && err == nil:
		return "remove the quotes"
	case v.Shape != schema.Int64 && schema.IsInteger(v.Node, math.MaxFloat64):
		return "keep it within 32 bits: at most 2147483647"
	}
	return "write it in digits, with no unit"
}

func unknownFields(s *subject) {
	for _, key := range s.Unknown {
		if bytes.HasPrefix(key.Bytes(), []byte("$")) { // "$patch" and its kin, in a kustomize patch
			continue
		}
		hint := "delete it, or check its indentation"
		if nearest := problem.Nearest(key.Text(), slices.Sorted(maps.Keys(key.In.Fields))); nearest != "" {
			hint = fmt.Sprintf("did you mean %q?", nearest)
		}
		typeName := key.In.Name[strings.LastIndexByte(key.In.Name, '.')+1:]
		s.warn(key.Problem(fmt.Sprintf("%s has no field %s", typeName, problem.Quote(key.Text())), hint))
	}
}
