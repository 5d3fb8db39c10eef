package rule

import (
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/pattern"
	"yamlsplit/internal/placeholder"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
)

var invalidName = Rule{
	Name:      "invalid-name",
	Summary:   "The server would refuse a name",
	Help:      "Use only the characters and the length that the message allows.",
	AppliesTo: anyObjects,
	classes:   []schema.Class{schema.BadName, schema.DoubtfulName},
	inspect:   invalidNames,
}

// freelyNamed are the built-in kinds whose names need not follow DNS's rules.
var freelyNamed = []string{
	"Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding", "PodDisruptionBudget", "Event", "APIService",
	"CertificateSigningRequest", "ClusterTrustBundle", "IPAddress", "LeaseCandidate", "StorageVersion",
}

var imageStreamName = schema.Format{
	Hint: `use lower-case letters and digits, with single ".", "_" or "-" between them`, Class: schema.BadName,
	Fits: func(name string) bool { return repositoryName().MatchString(name) },
}

var repositoryName = pattern.Lazy(`^[a-z0-9]+([._-][a-z0-9]+)*$`)

// nameFormat returns what the server asks of the object's name, if the object is one that it stores.
func (s *subject) nameFormat() (format schema.Format, isResource bool) {
	format = schema.SubdomainName
	switch {
	case s.Is("image.openshift.io", "ImageStream"):
		format = imageStreamName
	case s.isCustom:
		// OpenShift serves its kinds itself, with rules of its own.
		return format, strings.Contains(s.Group, ".") && !strings.HasSuffix(s.Group, "openshift.io")
	case s.Group == "authentication.k8s.io", s.Group == "authorization.k8s.io": // requests, which have no name
		return format, false
	case slices.Contains(freelyNamed, s.Kind) && s.Group != "events.k8s.io":
		format = schema.SegmentName
	case s.Kind == "Namespace", s.Kind == "StatefulSet", s.Kind == "Service":
		format = schema.LabelName
	case s.Kind == "CronJob":
		format.Longest = 52
	case s.Kind == "Job" && !s.Root.Get("spec", "manualSelector").Is("true"):
		format.Longest = 63 // the name becomes a label's value
	}
	return format, true
}

// checkName checks text that comes from a node against a format. What is no string is left to field-type.
func (s *subject) checkName(n document.Node, text string, format *schema.Format) (isValid bool) {
	if n.Kind() != document.String {
		return false
	}
	f, found := format.Judge(n, text)
	if found {
		s.report(f)
	}
	return !found
}

func invalidNames(s *subject) {
	format, isResource := s.nameFormat()
	if !s.goesToServer || !isResource || s.IsList() {
		return
	}
	format.Noun = s.Kind + " name"
	s.objectName(&format)
	if namespace := s.Root.Get("metadata", "namespace"); s.Namespace != "" && !s.IsClusterScoped(nil) {
		format = *schema.LabelName.Called("namespace")
		if s.isCustom && s.Definition == nil { // it may be cluster-scoped, and then the server ignores its namespace
			format.Class = schema.DoubtfulName
		}
		s.checkName(namespace, s.Namespace, &format)
	}
	if s.IsSecret() || s.Is("", "ConfigMap") {
		s.dataKeys()
	}
	if s.Is("argoproj.io", "ApplicationSet") { // its generators may not be known here
		s.checkFixedName(s.Root.Get("spec", "template", "metadata", "name"))
	}
}

// checkFixedName takes the name in an ApplicationSet's template, unless the generators fill that in.
func (s *subject) checkFixedName(name document.Node) {
	if name.Text() != "" && !placeholder.HasVariableOrTemplate(name.Text()) &&
		s.Root.Get("spec", "templatePatch").IsNull() {
		s.checkName(name, name.Text(), schema.SubdomainName.Called("Application name"))
	}
}

func (s *subject) objectName(format *schema.Format) {
	metadata := s.Root.Get("metadata")
	name := metadata.Get("name")
	switch {
	case !s.checkPrefix(metadata.Get("generateName"), *format):
	case s.Generated:
		// The server cuts the prefix short and adds five characters.
		s.checkName(metadata.Get("generateName"), s.Name[:min(len(s.Name), 58)]+"xxxxx", format)
	case s.Name == "" && s.Is("", "LimitRange"): // the server makes one up
	case s.Name == "":
		s.missingName()
	default:
		s.checkName(name, s.Name, format)
	}
}

// checkPrefix checks a generateName as a name, but for a "-" at its end and a kind's own limit.
func (s *subject) checkPrefix(prefix document.Node, format schema.Format) (isValid bool) {
	text := prefix.Text()
	if prefix.Kind() != document.String || text == "" {
		return true
	}
	if format.Longest > 0 && format.Fits("a.b") {
		format.Longest = schema.SubdomainName.Longest
	}
	return s.checkName(prefix, schema.MaskPrefix(text), &format)
}

// missingName keeps quiet if the name is there, but of the wrong type, misspelt or out of place.
func (s *subject) missingName() {
	metadata := s.Root.Get("metadata")
	isMisshapen := metadata.Get("name").Len() > 0 || !metadata.IsNull() && metadata.Kind() != document.Mapping
	isAstray := s.astray["name"] || s.astray["metadata"]
	// A JSON Schema may also describe a tool's settings, which need no name.
	isResource := s.Definition != nil ||
		s.version != nil && (s.version.Declares("metadata") || s.version.Declares("spec"))
	if s.isCustom && !isResource || isMisshapen || isAstray {
		return
	}
	s.report(schema.Fault{
		Class: schema.BadName, Node: s.Root, At: s.Root.FirstKey(),
		Message: "this " + s.Kind + " has no name", Hint: "add metadata.name",
	})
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
				s.add(s.document.Problem(key.Offset(), "this is not a valid key of a Secret", schema.DataKey.Hint))
			case !s.IsSecret() && seen[name]:
				s.reportAt(schema.BadName, key, problem.Quote(name)+" is in both data and binaryData",
					"delete one of the two")
			default:
				s.checkName(key, name, &schema.DataKey)
			}
			seen[name] = true
		}
	}
}
