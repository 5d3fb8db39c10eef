package rule

import (
	"bytes"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
)

var unreadSetting = Rule{
	Name:      "unread-setting",
	Summary:   "A controller's label, annotation or sync option is misplaced or misspelt",
	Help:      "The controller passes over it in silence. Move it, or correct its spelling.",
	AppliesTo: wholeObjects,
	inspect:   inspectSettings,
}

const (
	argoPrefix  = "argocd.argoproj.io/"
	syncOptions = argoPrefix + "sync-options"
)

// knownAnnotations and knownLabels are keys that their controllers read in only that place.
var (
	knownAnnotations = []string{
		argoPrefix + "sync-wave", syncOptions, argoPrefix + "compare-options", argoPrefix + "hook",
		argoPrefix + "hook-delete-policy", argoPrefix + "manifest-generate-paths",
		"helm.sh/hook", "helm.sh/hook-weight", "helm.sh/hook-delete-policy", "helm.sh/resource-policy",
		"cert-manager.io/cluster-issuer", "cert-manager.io/issuer", "cert-manager.io/inject-ca-from",
		"external-dns.alpha.kubernetes.io/hostname", "external-dns.alpha.kubernetes.io/target",
		"reloader.stakater.com/auto", "eks.amazonaws.com/role-arn", "iam.gke.io/gcp-service-account",
		"storageclass.kubernetes.io/is-default-class", "ingressclass.kubernetes.io/is-default-class",
	}
	knownLabels = []string{argoPrefix + "secret-type", "pod-security.kubernetes.io/enforce"}
)

// knownSyncOptions are compared letter for letter by Argo CD.
var knownSyncOptions = strings.Fields(`CreateNamespace=true ServerSideApply=true SkipDryRunOnMissingResource=true
	RespectIgnoreDifferences=true ApplyOutOfSyncOnly=true FailOnSharedResource=true PruneLast=true Replace=true
	Force=true Validate=false Prune=false Prune=confirm Delete=false Delete=confirm`)

func inspectSettings(s *subject) {
	if !s.goesToServer {
		return
	}
	metadata := s.Root.Get("metadata")
	labels, annotations := metadata.Get("labels"), metadata.Get("annotations")
	for key := range labels.Pairs() {
		if key.IsOneOf(knownAnnotations) && annotations.Get(key.Text()).IsNull() {
			s.warn(key.Problem(key.Shown()+" has no effect as a label", `move it to "annotations"`))
		}
	}
	for key, value := range annotations.Pairs() {
		switch {
		case key.Is(syncOptions):
			for option := range strings.SplitSeq(value.Text(), ",") {
				s.checkSyncOption(value, strings.TrimSpace(option))
			}
		case key.IsOneOf(knownLabels) && labels.Get(key.Text()).IsNull():
			s.warn(key.Problem(key.Shown()+" has no effect as an annotation", `move it to "labels"`))
		case bytes.ContainsRune(key.Bytes(), '/'):
			if meant := meantBy(key.Text(), knownAnnotations); meant != "" && annotations.Get(meant).IsNull() {
				hint := "did you mean " + problem.Quote(meant) + "?"
				s.warn(key.Problem("nothing reads the annotation "+key.Shown(), hint))
			}
		}
	}
	if s.Is("argoproj.io", "Application") {
		for option := range s.Root.Get("spec", "syncPolicy", "syncOptions").Items() {
			s.checkSyncOption(option, option.Text())
		}
	}
}

func (s *subject) checkSyncOption(at document.Node, option string) {
	if meant := meantBy(option, knownSyncOptions); meant != "" {
		s.warn(at.Problem("Argo CD does not know this sync option", "did you mean "+problem.Quote(meant)+"?"))
	}
}

// meantBy returns the known word that a word is one typo, or a final "s", away from. It is "" for a known word.
func meantBy(word string, known []string) string {
	if slices.Contains(known, word) {
		return ""
	}
	for _, each := range known {
		isNear := len(word)-len(each) <= 1 && len(each)-len(word) <= 1
		if isNear && (problem.IsTypo(word, each) || strings.TrimSuffix(word, "s") == strings.TrimSuffix(each, "s")) {
			return each
		}
	}
	return ""
}
