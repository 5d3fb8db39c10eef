package gitops

import (
	"bytes"
	"iter"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/render"
)

// Unsubstituted warns of the variables in a build that substitutes nothing, if isDefined says that others define them.
// A name that the build has on its own, as a key or an environment variable, is for a program to expand.
func (v *Variables) Unsubstituted(output *render.Output, isDefined map[string]bool) (warnings []*problem.Problem) {
	if v.isActive() || len(isDefined) == 0 || !bytes.Contains(output.Text, []byte("${")) {
		return nil
	}
	objects := output.Objects()
	isOwn := map[string]bool{}
	for _, o := range objects {
		for n := range o.Root.Scalars() {
			if isDefined[string(n.Bytes())] {
				isOwn[n.Text()] = true
			}
		}
	}
	for _, o := range objects {
		if o.Kind == "Kustomization" || o.Group == operatorGroup || o.IsCRD() || isDisabled(o.Root.Get("metadata")) {
			continue
		}
		var reported document.Node
		for n, used := range variablesIn(o.Root) {
			if n != reported && isDefined[used.name] && !isOwn[used.name] && !isScript(n) {
				reported = n
				p := n.Problem("Flux leaves the variable "+problem.Quote(used.name)+
					" as it is, since this build substitutes nothing",
					`give its Kustomization the "postBuild" that the others have`)
				warnings = append(warnings, p.Under(problem.UnsubstitutedVariable, 0).AsWarning())
			}
		}
	}
	return warnings
}

// VariablesLeftIn returns those that a substituted build takes from an object that is not in the repository.
// Text of several lines may be a script, whose variables were escaped.
func VariablesLeftIn(output *render.Output) map[string]bool {
	names := map[string]bool{}
	for line := range bytes.Lines(output.Text) {
		if bytes.Contains(line, []byte("${")) && !bytes.Contains(line, []byte(`\n`)) {
			for _, match := range expression().FindAllSubmatch(line, -1) {
				names[string(match[2])] = true
			}
		}
	}
	return names
}

type usedVariable struct {
	name string
	// isPlain is set if it has no default, and no other operation.
	isPlain bool
}

// variablesIn yields each variable that is not escaped, with the scalar that has it.
func variablesIn(root document.Node) iter.Seq2[document.Node, usedVariable] {
	return func(yield func(document.Node, usedVariable) bool) {
		for n := range root.Scalars() {
			if !bytes.Contains(n.Bytes(), []byte("${")) {
				continue
			}
			for _, match := range expression().FindAllStringSubmatch(n.Text(), -1) {
				if name := match[2]; match[1] == "$" && !yield(n, usedVariable{name, match[0] == "${"+name+"}"}) {
					return
				}
			}
		}
	}
}

func isScript(value document.Node) bool {
	return bytes.HasPrefix(value.Bytes(), []byte("#!")) || bytes.HasSuffix(value.Key().Bytes(), []byte(".sh"))
}

// findTypos warns of the variables, in some objects, that only an unseen object could define and that are one typo away
// from one which the repository does.
func (v *Variables) findTypos(built *render.Output, indexes []int) (warnings []*problem.Problem) {
	meant := map[string]string{}
	for _, name := range v.declared {
		meant[name] = ""
	}
	for _, i := range indexes {
		if built.Root(i).IsNull() {
			continue
		}
		for n, used := range variablesIn(built.Root(i)) {
			name := used.name
			if _, isKnown := meant[name]; !isKnown && len(meant) < len(v.declared)+mostTypos {
				meant[name] = v.nearest(name)
			}
			if used.isPlain && meant[name] != "" && !n.MayBeSecret() {
				p := n.Problem("nothing in the repository defines the variable "+problem.Quote(name),
					"did you mean "+problem.Quote(meant[name])+"?")
				warnings = append(warnings, p.Under(problem.UndefinedVariable, 0).AsWarning())
			}
		}
	}
	return warnings
}

// mostTypos bounds the names of one build that are compared with all the others.
const mostTypos = 200

func (v *Variables) nearest(name string) string {
	const shortest = 8
	for _, other := range v.declared {
		if len(other) >= shortest && problem.IsMisspeltName(name, other) {
			return other
		}
	}
	return ""
}
