package crd

import (
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"
)

// This file keeps a rule from taking unbounded time or memory. cel-go charges for a call only
// once it has returned, so what one step can do must be bounded before the rule runs.

// The server's limits, in CEL's units of cost.
const (
	ruleBudget   = 1_000_000
	objectBudget = 10_000_000
)

const (
	// mostItems bounds the lists and maps that a rule sees. cel-go takes quadratic time to count the cost of a loop.
	mostItems = 4000
	// mostGrowth bounds how many copies of its input a rule can make for free.
	mostGrowth = 256
	// bytesPerUnit is CEL's own rate for going through text.
	bytesPerUnit = 10
)

// mayBlowUp reports whether an expression could make a value, or a type, vastly larger than
// what it reads. Each "[a, a]" doubles a value at no cost, and a chain of them multiplies.
func mayBlowUp(parsed *ast.AST) bool {
	growth := 1.0
	copies := map[int64]float64{} // of each variable, by the loop that declares it
	for _, e := range ast.MatchDescendants(ast.NavigateAST(parsed), ast.AllMatcher()) {
		if e.Kind() == ast.CallKind {
			growth *= callGrowth(e.AsCall())
		} else if loop, isCopy := copiedVariable(e); isCopy {
			copies[loop]++
		}
	}
	for _, count := range copies {
		growth *= count
	}
	return growth > mostGrowth
}

// copiedVariable reports whether e is a variable within a list, a map or a sum. Its loop is 0 for self.
func copiedVariable(e ast.NavigableExpr) (loop int64, isCopy bool) {
	if e.Kind() != ast.IdentKind {
		return 0, false
	}
	for outer, ok := e.Parent(); ok; outer, ok = outer.Parent() {
		switch outer.Kind() {
		case ast.ListKind, ast.MapKind:
			isCopy = true
		case ast.CallKind:
			isCopy = isCopy || outer.AsCall().FunctionName() == operators.Add
		case ast.ComprehensionKind:
			c := outer.AsComprehension()
			if slices.Contains([]string{c.IterVar(), c.IterVar2(), c.AccuVar()}, e.AsIdent()) {
				return outer.ID(), isCopy
			}
		default:
		}
	}
	return 0, isCopy
}

// callGrowth returns how many times longer than its input a call's result can be.
func callGrowth(call ast.CallExpr) float64 {
	const boundless = mostGrowth + 1
	var filler ast.Expr
	switch name, args := call.FunctionName(), call.Args(); {
	case name == "replace" && len(args) > 1:
		filler = args[1]
	case name == "join" && len(args) > 0:
		filler = args[0]
	case name == "format" && call.IsMemberFunction():
		// A precision sets the length of the result.
		if text, isFixed := call.Target().AsLiteral().(types.String); !isFixed || strings.Contains(string(text), "%.") {
			return boundless
		}
		return 1
	default:
		return 1
	}
	if text, isFixed := filler.AsLiteral().(types.String); isFixed {
		return max(1, float64(len(text)))
	}
	return boundless
}

// metered returns the options that keep a program within the budget.
func metered() []cel.ProgramOption {
	// These lengthen lists, and would otherwise be charged by cel-go's own rates.
	var lengthening []interpreter.CostTrackerOption
	byResult := func(_ []ref.Val, result ref.Val) *uint64 {
		if isTooLong(result) {
			return new(uint64(ruleBudget + 1))
		}
		return new(costOfReading([]ref.Val{result}))
	}
	for _, overload := range []string{"lists_range", "list_flatten", "list_flatten_int"} {
		lengthening = append(lengthening, interpreter.OverloadCostTracker(overload, byResult))
	}
	return []cel.ProgramOption{
		cel.CostLimit(ruleBudget), cel.CostTracking(callCosts{}), cel.CostTrackerOptions(lengthening...),
	}
}

func isTooLong(v ref.Val) bool {
	list, isList := v.(traits.Lister)
	return isList && native[int64](list.Size()) > mostItems
}

// callCosts charges for what cel-go counts as one step, however large the values.
type callCosts struct{}

var linearFunctions = strings.Fields(`isSorted sum min max indexOf lastIndexOf find findAll split replace join
	lowerAscii upperAscii substring trim charAt format url isURL validate`)

func (callCosts) CallCost(function, _ string, args []ref.Val, result ref.Val) *uint64 {
	_, makesList := result.(traits.Lister)
	switch {
	case isTooLong(result):
		return new(uint64(ruleBudget + 1))
	case makesList && function == operators.Add: // as map and filter do for each item
		return new(costOfReading(args[1:]))
	case slices.Contains(linearFunctions, function):
		return new(costOfReading(args))
	}
	return nil
}

// costOfReading stops counting once the budget is spent.
func costOfReading(values []ref.Val) uint64 {
	var bytes uint64
	var read func(v ref.Val)
	read = func(v ref.Val) {
		bytes += bytesPerUnit / 2
		switch v := v.(type) {
		case types.String:
			bytes += uint64(len(v))
		case traits.Iterable:
			for each := v.Iterator(); each.HasNext() == types.True && bytes <= ruleBudget*bytesPerUnit; {
				item := each.Next()
				read(item)
				if m, isMap := v.(traits.Mapper); isMap {
					read(m.Get(item))
				}
			}
		}
	}
	for _, v := range values {
		read(v)
	}
	return 1 + bytes/bytesPerUnit
}
