package check

import (
	"fmt"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
)

// nameRule is what the server asks of a name.
type nameRule struct {
	fits    func(string) bool
	longest int
	hint    string
}

var (
	label       = nameRule{schema.IsLabel, 63, `use lower-case letters, digits and "-", with a letter or digit at each end`}
	subdomain   = nameRule{schema.IsSubdomain, 253, `use lower-case letters, digits, "-" and ".", with a letter or digit at each end`}
	dataKey     = nameRule{schema.IsDataKey, 253, `use letters, digits, "-", "_" and "."`}
	pathSegment = nameRule{isPathSegment, 1 << 30, `leave out "/" and "%"`}
)

func isPathSegment(name string) bool {
	return name != "." && name != ".." && !strings.ContainsAny(name, "/%")
}

// freelyNamed are the built-in kinds whose names are not held to DNS's rules.
var freelyNamed = strings.Fields(`Role ClusterRole RoleBinding ClusterRoleBinding PodDisruptionBudget Event APIService
	CertificateSigningRequest ClusterTrustBundle IPAddress LeaseCandidate StorageVersion`)

// notCRDs are the groups of well-known kinds that look like custom resources and are not.
var notCRDs = []string{"config.k8s.io", "kubeadm.k8s.io", "openshift.io", "backstage.io"}

func (s *subject) nameRule() (rule nameRule, known bool) {
	rule = subdomain
	switch {
	case s.IsCustom():
		return rule, strings.Contains(s.Group, ".") && !slices.ContainsFunc(notCRDs, func(group string) bool { return strings.HasSuffix(s.Group, group) })
	case s.Group == "authentication.k8s.io", s.Group == "authorization.k8s.io": // requests, which have no name
		return rule, false
	case slices.Contains(freelyNamed, s.Kind):
		rule = pathSegment
	case s.Kind == "Namespace", s.Kind == "StatefulSet", s.Kind == "Service":
		rule = label
	case s.Kind == "CronJob":
		rule.longest = 52
	case s.Kind == "Job" && !s.Root.Get("spec", "manualSelector").Is("true"):
		rule.longest = 63 // the name becomes a label's value
	}
	return rule, true
}

// fault holds a node's name to the rule. What is no string is left to field-type.
func (rule nameRule) fault(n document.Node, name, what string) *problem.Problem {
	switch {
	case n.Kind() != document.String:
	case len(name) > rule.longest:
		return invalid(n, fmt.Sprintf("this %s has %d characters, and the limit is %d", what, len(name), rule.longest), "shorten it")
	case !rule.fits(name):
		return invalid(n, fmt.Sprintf("%s is not a valid %s", problem.Quote(n.Text()), what), rule.hint)
	}
	return nil
}

func (s *subject) checkName(n document.Node, what string, rule nameRule) {
	if p := rule.fault(n, n.Text(), what); p != nil {
		s.add(p)
	}
}

func invalidNames(s *subject) {
	rule, known := s.nameRule()
	if !s.goesToServer || !known || s.IsList() {
		return
	}
	s.objectName(rule)
	if s.Namespace != "" && !s.IsClusterScoped(nil) {
		switch p := label.fault(s.Root.Get("metadata", "namespace"), s.Namespace, "namespace"); {
		case p == nil:
		case s.IsCustom(): // it may be cluster-scoped, and then the server ignores its namespace
			s.warn(p)
		default:
			s.add(p)
		}
	}
	for _, v := range s.Collections {
		if v.Name == "core.v1.Container" {
			s.checkName(v.Get("name"), "container name", label)
		}
	}
	if s.IsSecret() || s.Is("", "ConfigMap") {
		s.dataKeys()
	}
}

func (s *subject) objectName(rule nameRule) {
	name, what := s.Root.Get("metadata", "name"), s.Kind+" name"
	switch fault := rule.fault(name, name.Text(), what); {
	case s.Generated:
		// The server cuts the prefix short and adds five characters.
		if p := rule.fault(s.Root.Get("metadata", "generateName"), s.Name[:min(len(s.Name), 58)]+"xxxxx", what); p != nil {
			s.add(p)
		}
	case s.Name == "":
		if !s.IsCustom() && name.Len() == 0 && s.Root.Get("metadata").Kind() != document.Sequence {
			s.add(invalid(firstKey(s.Root), "this "+s.Kind+" has no name", "add metadata.name"))
		}
	case fault != nil:
		s.add(fault)
	case name.Kind() != document.String: // left to field-type
	case s.Is("", "Service") && s.Name[0] <= '9':
		s.warn(name.Problem("before Kubernetes 1.36, a Service's name cannot begin with a digit", "begin it with a letter"))
	case s.IsCRD():
		plural, group := s.Root.Get("spec", "names", "plural").Text(), s.Root.Get("spec", "group").Text()
		if want := plural + "." + group; plural != "" && group != "" && s.Name != want {
			s.add(invalid(name, "a CRD's name must be its plural and its group", "name it "+problem.Quote(want)))
		}
	}
}

func (s *subject) dataKeys() {
	fields := []string{"data", "binaryData"}
	if s.IsSecret() {
		fields[1] = "stringData"
	}
	seen := map[string]bool{}
	for _, field := range fields {
		for key := range s.Root.Get(field).Pairs() {
			name := key.Text()
			switch {
			case s.IsSecret() && !schema.IsDataKey(name): // it may be a value that lost its indentation
				s.add(s.document.Problem(key.Offset(), "this is not a valid key of a Secret", dataKey.hint))
			case !s.IsSecret() && seen[name]:
				s.add(invalid(key, problem.Quote(name)+" is in both data and binaryData", "delete one of the two"))
			default:
				s.checkName(key, "data key", dataKey)
			}
			seen[name] = true
		}
	}
}
