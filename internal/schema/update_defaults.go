package schema

import (
	"slices"
	"strings"
)

// setDefaults fills in what the server would, in and below a value.
func (u *comparison) setDefaults(s *stored) {
	if s.isUnknown {
		return
	}
	for _, rule := range u.rulesOf(s.Name) {
		switch rule.word {
		case "default":
			s.get(rule.path...).setDefault(rule.field, rule.argument)
		case "default-from":
			source := s.get(rule.argument)
			if items := source.list(); len(items) > 0 {
				source = items[0]
			}
			if source != nil {
				s.setDefault(rule.field, source.text)
			}
		case "defaults":
			defaultsNamed(rule.argument)(s)
		}
	}
	for _, inner := range s.fields {
		u.setDefaults(inner)
	}
	for _, inner := range s.items {
		u.setDefaults(inner)
	}
}

func defaultsNamed(name string) func(*stored) {
	switch name {
	case "imagePullPolicy":
		return func(s *stored) { s.setDefault("imagePullPolicy", pullPolicyOf(s.get("image").value())) }
	case "volumePullPolicy":
		return func(s *stored) { s.setDefault("pullPolicy", pullPolicyOf(s.get("reference").value())) }
	case "emptyDir":
		return setEmptyDir
	case "podContainers":
		return setPodContainerDefaults
	case "serviceAccount":
		return setServiceAccount
	case "completions":
		return setCompletions
	}
	panic("updates.txt: no such defaults as " + name)
}

func pullPolicyOf(image string) string {
	name, _, hasDigest := strings.Cut(image, "@")
	_, tag, hasTag := strings.Cut(name[strings.LastIndexByte(name, '/')+1:], ":")
	if tag == "latest" || image != "" && !hasTag && !hasDigest {
		return "Always"
	}
	return "IfNotPresent"
}

// setEmptyDir gives a source to a volume that has only a name.
func setEmptyDir(volume *stored) {
	if source := volume.get("emptyDir"); source != nil && source.isServers {
		volume.remove("emptyDir") // it was kept from the old volume, and the new one may have a source
	}
	if len(volume.fields) == 1 {
		volume.setDefault("emptyDir", "")
	}
}

// setPodContainerDefaults fills in what a Pod gets and a Pod template does not.
func setPodContainerDefaults(pod *stored) {
	spec := pod.get("spec")
	for _, container := range slices.Concat(spec.get("containers").list(), spec.get("initContainers").list()) {
		requests := container.get("resources", "requests")
		for name, limit := range container.get("resources", "limits").entries() {
			requests.setDefault(name, limit.text)
		}
		if spec.get("hostNetwork") == nil {
			continue
		}
		for _, port := range container.get("ports").list() {
			port.setDefault("hostPort", port.get("containerPort").value())
		}
	}
}

// setServiceAccount does what the ServiceAccount admission plugin does.
func setServiceAccount(pod *stored) {
	if spec := pod.get("spec"); spec.get("serviceAccount") == nil {
		spec.setDefault("serviceAccountName", "default")
	}
}

func setCompletions(job *stored) {
	if job.get("parallelism") == nil {
		job.setDefault("completions", "1")
	}
	job.setDefault("parallelism", "1")
}
