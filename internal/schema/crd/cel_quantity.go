package crd

import (
	"errors"
	"reflect"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"k8s.io/apimachinery/pkg/api/resource"

	"yamlsplit/internal/schema"
)

// opaque is a CEL value that only functions can look into.
type opaque[T any] struct {
	celType *cel.Type
	value   T
	equal   func(a, b T) bool
}

func (o opaque[T]) Type() ref.Type { return o.celType }

func (o opaque[T]) Value() any { return o.value }

func (o opaque[T]) Equal(other ref.Val) ref.Val {
	value, ok := other.Value().(T)
	return types.Bool(ok && o.equal(o.value, value))
}

func (o opaque[T]) ConvertToNative(reflect.Type) (any, error) { return nil, errors.ErrUnsupported }

func (o opaque[T]) ConvertToType(t ref.Type) ref.Val {
	if t == types.TypeType {
		return o.celType
	}
	return types.NewErr("%s cannot become %s", o.celType, t)
}

// isQuickToParse keeps out a quantity such as 1e999999999, which the parser would work out digit by digit.
var isQuickToParse = schema.Matcher(`^[^eE]{0,1000}([eE].{0,5})?$`)

func quantityFunctions() []cel.EnvOption {
	quantityType := cel.OpaqueType("kubernetes.Quantity")
	one, two := []*cel.Type{quantityType}, []*cel.Type{quantityType, quantityType}
	wrap := func(q resource.Quantity) ref.Val {
		return opaque[*resource.Quantity]{quantityType, &q, func(a, b *resource.Quantity) bool { return a.Equal(*b) }}
	}
	parse := func(text string) ref.Val {
		if !isQuickToParse(text) {
			return types.WrapErr(errors.ErrUnsupported)
		}
		q, err := resource.ParseQuantity(text)
		if err != nil {
			return types.NewErr("the value is not a quantity")
		}
		return wrap(q)
	}
	options := []cel.EnvOption{
		fromText("quantity", quantityType, parse),
		fromText("isQuantity", cel.BoolType, func(text string) ref.Val {
			return types.Bool(!types.IsError(parse(text)))
		}),
		cel.Function("sign", cel.Overload("sign_quantity", one, cel.IntType, cel.UnaryBinding(sign))),
		method("asApproximateFloat", cel.DoubleType, one, func(args ...ref.Val) ref.Val {
			return types.Double(quantityOf(args[0]).AsApproximateFloat64())
		}),
		method("isInteger", cel.BoolType, one, func(args ...ref.Val) ref.Val {
			_, ok := quantityOf(args[0]).AsInt64()
			return types.Bool(ok)
		}),
		method("asInteger", cel.IntType, one, func(args ...ref.Val) ref.Val {
			if n, ok := quantityOf(args[0]).AsInt64(); ok {
				return types.Int(n)
			}
			return types.NewErr("the quantity is not a whole number")
		}),
		method("compareTo", cel.IntType, two, func(args ...ref.Val) ref.Val { return types.Int(order(args)) }),
		method("isLessThan", cel.BoolType, two, func(args ...ref.Val) ref.Val { return types.Bool(order(args) < 0) }),
		method("isGreaterThan", cel.BoolType, two, func(args ...ref.Val) ref.Val {
			return types.Bool(order(args) > 0)
		}),
	}
	arithmetic := func(name string, apply func(*resource.Quantity, resource.Quantity)) {
		call := func(args ...ref.Val) ref.Val {
			result := quantityOf(args[0]).DeepCopy()
			apply(&result, *quantityOf(args[1]))
			return wrap(result)
		}
		withInt := []*cel.Type{quantityType, cel.IntType}
		options = append(options, method(name, quantityType, two, call), method(name, quantityType, withInt, call))
	}
	arithmetic("add", (*resource.Quantity).Add)
	arithmetic("sub", (*resource.Quantity).Sub)
	return options
}

// quantityOf unwraps a quantity or an integer.
func quantityOf(arg ref.Val) *resource.Quantity {
	if n, isInt := arg.(types.Int); isInt {
		return resource.NewQuantity(int64(n), resource.DecimalExponent)
	}
	return native[*resource.Quantity](arg)
}

func sign(arg ref.Val) ref.Val { return types.Int(quantityOf(arg).Sign()) }

func order(args []ref.Val) int { return quantityOf(args[0]).Cmp(*quantityOf(args[1])) }
