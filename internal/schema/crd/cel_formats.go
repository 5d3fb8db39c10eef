package crd

import (
	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"yamlsplit/internal/schema"
)

// formatFunctions are Kubernetes' named formats, as in format.dns1123Label().validate(self).
func formatFunctions() []cel.EnvOption {
	prefix := func(fits func(string) bool) func(string) bool {
		return func(text string) bool { return fits(schema.MaskPrefix(text)) }
	}
	formats := map[string]func(string) bool{
		"dns1123Label": schema.IsLabel, "dns1123LabelPrefix": prefix(schema.IsLabel),
		"dns1123Subdomain": schema.IsSubdomain, "dns1123SubdomainPrefix": prefix(schema.IsSubdomain),
		"dns1035Label": schema.IsLetterLabel, "dns1035LabelPrefix": prefix(schema.IsLetterLabel),
		"qualifiedName": schema.IsLabelKey, "labelValue": schema.IsLabelValue,
	}
	for _, name := range []string{"uri", "uuid", "byte", "date", "datetime"} {
		formats[name] = formatNamed(name).Fits
	}
	formatType := cel.OpaqueType("kubernetes.NamedFormat")
	wrap := func(name string) ref.Val {
		return opaque[string]{formatType, name, func(a, b string) bool { return a == b }}
	}
	reasons := cel.OptionalType(cel.ListType(cel.StringType))
	options := []cel.EnvOption{
		fromText("format.named", cel.OptionalType(formatType), func(name string) ref.Val {
			if formats[name] == nil {
				return types.OptionalNone
			}
			return types.OptionalOf(wrap(name))
		}),
		method("validate", reasons, []*cel.Type{formatType, cel.StringType}, func(args ...ref.Val) ref.Val {
			name := native[string](args[0])
			if formats[name](native[string](args[1])) {
				return types.OptionalNone
			}
			return types.OptionalOf(types.NewStringList(types.DefaultTypeAdapter, []string{"not a valid " + name}))
		}),
	}
	for name := range formats {
		binding := cel.FunctionBinding(func(...ref.Val) ref.Val { return wrap(name) })
		options = append(options, cel.Function("format."+name, cel.Overload("format_"+name, nil, formatType, binding)))
	}
	return options
}
