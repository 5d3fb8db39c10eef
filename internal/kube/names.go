package kube

import "strings"

// These are the server's rules for names. apimachinery's own validators use
// regular expressions, which would make check several times slower.

// IsLabel reports whether name is a DNS-1123 label.
func IsLabel(name string) bool {
	return len(name) <= 63 && isWord(name, false, "-")
}

// IsSubdomain reports whether name is a DNS-1123 subdomain.
func IsSubdomain(name string) bool {
	for part := range strings.SplitSeq(name, ".") {
		if !isWord(part, false, "-") {
			return false
		}
	}
	return len(name) <= 253
}

// IsLabelKey reports whether key is a name with an optional subdomain and slash before it.
func IsLabelKey(key string) bool {
	prefix, name, hasPrefix := strings.Cut(key, "/")
	if !hasPrefix {
		name = key
	}
	return name != "" && IsLabelValue(name) && (!hasPrefix || IsSubdomain(prefix))
}

// IsLabelValue reports whether value may be the value of a label.
func IsLabelValue(value string) bool {
	return value == "" || len(value) <= 63 && isWord(value, true, "-_.")
}

// IsDataKey reports whether key may be a key of a ConfigMap or a Secret.
func IsDataKey(key string) bool {
	return key != "" && len(key) <= 253 && key != "." && !strings.HasPrefix(key, "..") && isWord("a"+key+"a", true, "-_.")
}

// isWord accepts letters and digits, and the inner characters between them.
func isWord(s string, capitals bool, inner string) bool {
	for i := range len(s) {
		c := s[i]
		if c >= 'a' && c <= 'z' || c >= '0' && c <= '9' || capitals && c >= 'A' && c <= 'Z' {
			continue
		}
		if i == 0 || i == len(s)-1 || strings.IndexByte(inner, c) < 0 {
			return false
		}
	}
	return s != ""
}
