package terraform

import (
	"strings"

	"yamlsplit/internal/kube"
)

// idleHook returns the events of a Helm hook that runs on neither install nor
// upgrade, and "" for any other object.
func idleHook(o *kube.Object) string {
	events := o.Root.Get("metadata", "annotations", "helm.sh/hook").Text()
	for event := range strings.SplitSeq(events, ",") {
		switch strings.ToLower(strings.TrimSpace(event)) {
		case "pre-install", "post-install", "pre-upgrade", "post-upgrade", "crd-install":
			return ""
		}
	}
	return events
}
