package schema

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema/lifecycle"
)

// celFunctions holds the server's CEL functions and macros, each with the first release in which a new expression
// may call it. That is one after the release that brought it, so that a cluster can be rolled back.
var celFunctions = sync.OnceValue(func() map[string]lifecycle.Release {
	first := map[string]lifecycle.Release{}
	for release, names := range map[lifecycle.Release]string{
		lifecycle.Oldest: `has all exists exists_one map filter size contains startsWith endsWith matches
			bool bytes double duration dyn int string timestamp type uint
			getDate getDayOfMonth getDayOfWeek getDayOfYear getFullYear getHours getMilliseconds getMinutes getMonth
			getSeconds charAt indexOf join lastIndexOf lowerAscii replace split substring trim upperAscii
			isSorted max min sum find findAll url isURL getEscapedPath getHost getHostname getPort getQuery getScheme`,
		27: `allowed check error errored group name namespace path reason resource serviceAccount subresource`,
		29: `optional.none optional.of optional.ofNonZeroValue hasValue optFlatMap optMap or orValue value .? [?]
			quantity isQuantity add asApproximateFloat asInteger compareTo isGreaterThan isInteger isLessThan sign sub`,
		30: `format strings.quote sets.contains sets.equivalent sets.intersects`,
		31: `ip isIP ip.isCanonical family isGlobalUnicast isLinkLocalMulticast isLinkLocalUnicast isLoopback
			isUnspecified cidr isCIDR containsCIDR containsIP masked prefixLength cel.bind`,
		32: `existsOne fieldSelector labelSelector jsonpatch.escapeKey validate format.named format.byte format.date
			format.datetime format.dns1035Label format.dns1035LabelPrefix format.dns1123Label format.dns1123LabelPrefix
			format.dns1123Subdomain format.dns1123SubdomainPrefix format.labelValue format.qualifiedName format.uri
			format.uuid`,
		33: `all/3 exists/3 exists_one/3 existsOne/3 transformList transformMap transformMapEntry
			first last optional.unwrap unwrapOpt`,
		34: `semver isSemver major minor patch`,
		35: `distinct flatten lists.range reverse slice sort sortBy`,
		38: `includes`,
	} {
		for name := range strings.FieldsSeq(names) {
			first[name] = release
		}
	}
	return first
})

// FunctionFault returns the fault of a CEL expression that calls a function which a release does not have.
func FunctionFault(expression document.Node, release lifecycle.Release) (f Fault, found bool) {
	if len(expression.Bytes()) > longestExpression {
		return f, false
	}
	tree, errors := celParser().Parse(common.NewTextSource(expression.Text()))
	if len(errors.GetErrors()) > 0 {
		return f, false
	}
	return functionFault(expression, partsOf(tree), release, false)
}

// functionFault takes the parts of an expression. One that selects devices gets its functions sooner than others do.
func functionFault(expression document.Node, parts []ast.Expr, release lifecycle.Release, ofDevice bool) (Fault, bool) {
	f := Fault{Class: BadValue, Node: expression, At: expression}
	for _, e := range parts {
		name := calledName(e)
		first, isKnown := celFunctions()[name]
		switch {
		case name == "":
		case first > release && !ofDevice:
			f.Message = fmt.Sprintf("a CEL expression cannot use %s before Kubernetes %s", describeCall(name), first)
			f.Hint = "write the expression without it, or give the cluster's release with --kubernetes-version"
			return f, true
		case !isKnown && release <= lifecycle.Newest:
			f.Message = "Kubernetes has no CEL function " + problem.Quote(name)
			f.Hint = "use a function from the CEL reference of Kubernetes"
			return f.Suggesting(Nearest(name, slices.Sorted(maps.Keys(celFunctions())))), true
		}
	}
	return f, false
}

// calledName returns the name of a call as celFunctions has it. It is "" for anything else, and for most operators.
func calledName(e ast.Expr) string {
	if e.Kind() != ast.CallKind {
		return ""
	}
	call := e.AsCall()
	name := call.FunctionName()
	switch {
	case name == operators.OptSelect:
		return ".?"
	case name == operators.OptIndex:
		return "[?]"
	case strings.ContainsAny(name, "@!-") || strings.HasPrefix(name, "_"):
		return ""
	}
	candidates := []string{fmt.Sprint(name, "/", len(call.Args()))}
	if call.IsMemberFunction() {
		candidates = append(candidates, call.Target().AsIdent()+"."+name)
	}
	for _, candidate := range candidates {
		if celFunctions()[candidate] != 0 {
			return candidate
		}
	}
	return name
}

func describeCall(name string) string {
	if macro, hasTwoVariables := strings.CutSuffix(name, "/3"); hasTwoVariables {
		return problem.Quote(macro) + " with two variables"
	}
	return problem.Quote(name)
}

func partsOf(tree *ast.AST) (parts []ast.Expr) {
	ast.PreOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) { parts = append(parts, e) }))
	return parts
}
