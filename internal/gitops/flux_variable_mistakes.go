package gitops

import (
	"bytes"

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
	objects := render.Parse(output.Name, output.Text, render.Reading{}).Objects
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
		for n := range o.Root.Scalars() {
			if !bytes.Contains(n.Bytes(), []byte("${")) || isScript(n) {
				continue
			}
			for _, match := range expression().FindAllStringSubmatch(n.Text(), -1) {
				if name := match[2]; match[1] == "$" && isDefined[name] && !isOwn[name] {
					p := n.Problem("Flux leaves the variable "+problem.Quote(name)+
						" as it is, since this build substitutes nothing",
						`give its Kustomization the "postBuild" that the others have`)
					warnings = append(warnings, p.Under(problem.UnsubstitutedVariable, 0).AsWarning())
					break
				}
			}
		}
	}
	return warnings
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
		for n := range built.Root(i).Scalars() {
			for _, match := range expression().FindAllStringSubmatch(n.Text(), -1) {
				name := match[2]
				if _, isKnown := meant[name]; !isKnown && len(meant) < len(v.declared)+mostTypos {
					meant[name] = v.nearest(name)
				}
				if match[0] == "${"+name+"}" && meant[name] != "" && !n.MayBeSecret() {
					p := n.Problem("nothing in the repository defines the variable "+problem.Quote(name),
						"did you mean "+problem.Quote(meant[name])+"?")
					warnings = append(warnings, p.Under(problem.UndefinedVariable, 0).AsWarning())
				}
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
