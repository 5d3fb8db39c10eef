package schema

import "strings"

const hugePages = "hugepages-"

func isBasicResource(name string) bool {
	return name == "cpu" || name == "memory" || name == "ephemeral-storage"
}

// isExtended reports whether a resource is a device or the like, which Kubernetes only counts.
func isExtended(name string) bool {
	return strings.Contains(name, "/") && !strings.Contains(name, "kubernetes.io/")
}

func isContainerResource(name string) bool {
	if isExtended(name) {
		return !strings.HasPrefix(name, "requests.") && IsLabelKey("requests."+name)
	}
	isOther := strings.HasPrefix(name, hugePages) || strings.Contains(name, "/")
	return isBasicResource(name) || isOther && IsLabelKey(name)
}

func isExtendedResource(name string) bool { return isExtended(name) && isContainerResource(name) }

func isPodResource(name string) bool {
	return name == "cpu" || name == "memory" || strings.HasPrefix(name, hugePages)
}

func isObjectCount(name string) bool {
	switch name {
	case "pods", "services", "services.nodeports", "services.loadbalancers", "replicationcontrollers", "resourcequotas",
		"secrets", "configmaps", "persistentvolumeclaims":
		return true
	}
	return false
}

// withoutSide returns "cpu" for "requests.cpu" and "limits.cpu".
func withoutSide(name string) string {
	if rest, ok := strings.CutPrefix(name, "requests."); ok {
		return rest
	}
	return strings.TrimPrefix(name, "limits.")
}

func isQuotaResource(name string) bool {
	return IsLabelKey(name) && (strings.Contains(name, "/") || isObjectCount(name) || name == "requests.storage" ||
		isBasicResource(withoutSide(name)) || hasAnyPrefix(name, hugePages, "requests."+hugePages))
}

func isResource(name string) bool { return name == "storage" || isQuotaResource(name) }

func isResourceField(s string) bool {
	name := withoutSide(s)
	return name != s && (isBasicResource(name) || strings.HasPrefix(name, hugePages))
}

func isLimitType(s string) bool {
	return s == "Container" || s == "Pod" || s == "PersistentVolumeClaim" || strings.Contains(s, "/") && IsLabelKey(s)
}
