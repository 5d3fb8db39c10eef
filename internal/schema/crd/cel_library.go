package crd

import (
	"net/url"
	"regexp"
	"slices"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// lacking are the names in Kubernetes' CEL library that ours does not have.
var lacking = []string{"semver", "isSemver", "major", "minor", "patch", "includes"}

// kubernetesFunctions are the functions that Kubernetes adds to CEL and that cel-go does not bring.
func kubernetesFunctions() []cel.EnvOption {
	return slices.Concat(listFunctions(), regexFunctions(), urlFunctions(), quantityFunctions(), formatFunctions())
}

// method declares a function on the first of its arguments.
func method(name string, result *cel.Type, args []*cel.Type, call func(args ...ref.Val) ref.Val) cel.EnvOption {
	id := name
	for _, arg := range args {
		id += "_" + arg.String()
	}
	return cel.Function(name, cel.MemberOverload(id, args, result, cel.FunctionBinding(call)))
}

// fromText declares a function of one string.
func fromText(name string, result *cel.Type, call func(string) ref.Val) cel.EnvOption {
	binding := cel.UnaryBinding(func(arg ref.Val) ref.Val { return call(native[string](arg)) })
	return cel.Function(name, cel.Overload(name+"_string", []*cel.Type{cel.StringType}, result, binding))
}

// native unwraps an argument, whose type CEL has checked.
func native[T any](arg ref.Val) T {
	value, _ := arg.Value().(T)
	return value
}

func itemsOf(list ref.Val) (items []ref.Val) {
	if lister, ok := list.(traits.Lister); ok {
		for each := lister.Iterator(); each.HasNext() == types.True; {
			items = append(items, each.Next())
		}
	}
	return items
}

// compare takes values that have no order for equal.
func compare(a, b ref.Val) int {
	if comparer, ok := a.(traits.Comparer); ok {
		return int(native[int64](comparer.Compare(b)))
	}
	return 0
}

func listFunctions() []cel.EnvOption {
	item := cel.TypeParamType("T")
	list, listAndItem := []*cel.Type{cel.ListType(item)}, []*cel.Type{cel.ListType(item), item}
	extreme := func(name string, find func([]ref.Val, func(a, b ref.Val) int) ref.Val) cel.EnvOption {
		return method(name, item, list, func(args ...ref.Val) ref.Val {
			if items := itemsOf(args[0]); len(items) > 0 {
				return find(items, compare)
			}
			return types.NewErr("%s of an empty list", name)
		})
	}
	return []cel.EnvOption{
		extreme("min", slices.MinFunc),
		extreme("max", slices.MaxFunc),
		sum(cel.IntType, types.IntZero),
		sum(cel.UintType, types.Uint(0)),
		sum(cel.DoubleType, types.Double(0)),
		sum(cel.DurationType, types.Duration{}),
		method("isSorted", cel.BoolType, list, func(args ...ref.Val) ref.Val {
			return types.Bool(slices.IsSortedFunc(itemsOf(args[0]), compare))
		}),
		method("indexOf", cel.IntType, listAndItem, func(args ...ref.Val) ref.Val {
			return types.Int(slices.IndexFunc(itemsOf(args[0]), func(v ref.Val) bool {
				return v.Equal(args[1]) == types.True
			}))
		}),
		method("lastIndexOf", cel.IntType, listAndItem, func(args ...ref.Val) ref.Val {
			for i, v := range slices.Backward(itemsOf(args[0])) {
				if v.Equal(args[1]) == types.True {
					return types.Int(i)
				}
			}
			return types.Int(-1)
		}),
	}
}

func sum(item *cel.Type, zero ref.Val) cel.EnvOption {
	return method("sum", item, []*cel.Type{cel.ListType(item)}, func(args ...ref.Val) ref.Val {
		total := zero
		for _, each := range itemsOf(args[0]) {
			if adder, ok := total.(traits.Adder); ok {
				total = adder.Add(each)
			}
		}
		return total
	})
}

func regexFunctions() []cel.EnvOption {
	find := func(name string, result *cel.Type, args []*cel.Type) cel.EnvOption {
		return method(name, result, args, func(args ...ref.Val) ref.Val {
			pattern, err := regexp.Compile(native[string](args[1]))
			if err != nil {
				return types.WrapErr(err)
			}
			text, most := native[string](args[0]), -1
			if name == "find" {
				return types.String(pattern.FindString(text))
			}
			if len(args) > 2 {
				most = int(native[int64](args[2]))
			}
			return types.NewStringList(types.DefaultTypeAdapter, pattern.FindAllString(text, most))
		})
	}
	text, matches := cel.StringType, cel.ListType(cel.StringType)
	return []cel.EnvOption{
		find("find", text, []*cel.Type{text, text}),
		find("findAll", matches, []*cel.Type{text, text}),
		find("findAll", matches, []*cel.Type{text, text, cel.IntType}),
	}
}

func urlFunctions() []cel.EnvOption {
	urlType := cel.OpaqueType("kubernetes.URL")
	part := func(name string, get func(*url.URL) string) cel.EnvOption {
		return method(name, cel.StringType, []*cel.Type{urlType}, func(args ...ref.Val) ref.Val {
			return types.String(get(native[*url.URL](args[0])))
		})
	}
	isURL := parses(url.ParseRequestURI)
	query := cel.MapType(cel.StringType, cel.ListType(cel.StringType))
	return []cel.EnvOption{
		fromText("isURL", cel.BoolType, func(text string) ref.Val { return types.Bool(isURL(text)) }),
		fromText("url", urlType, func(text string) ref.Val {
			parsed, err := url.Parse(text) // ParseRequestURI would leave a fragment in the path
			if err != nil || !isURL(text) {
				return types.NewErr("the value is not a URL")
			}
			return opaque[*url.URL]{urlType, parsed, func(a, b *url.URL) bool { return a.String() == b.String() }}
		}),
		part("getScheme", func(u *url.URL) string { return u.Scheme }),
		part("getHost", func(u *url.URL) string { return u.Host }),
		part("getHostname", (*url.URL).Hostname),
		part("getPort", (*url.URL).Port),
		part("getEscapedPath", (*url.URL).EscapedPath),
		method("getQuery", query, []*cel.Type{urlType}, func(args ...ref.Val) ref.Val {
			return types.NewDynamicMap(types.DefaultTypeAdapter, map[string][]string(native[*url.URL](args[0]).Query()))
		}),
	}
}
