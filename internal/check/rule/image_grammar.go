package rule

import "strings"

// This file has the grammar of github.com/distribution/reference, with which a test compares it. That library
// compiles its patterns when a program starts, which would slow every command.

var digestLengths = map[string]int{"sha256": 64, "sha384": 96, "sha512": 128}

func isImageReference(image string) bool {
	const longestPath, longest = 255, 1000
	if len(image) > longest || len(image) == digestLengths["sha256"] && consistsOf(image, isHex) {
		return false
	}
	name, digest, hasDigest := strings.Cut(image, "@")
	algorithm, sum, _ := strings.Cut(digest, ":")
	if hasDigest && (len(sum) != digestLengths[algorithm] || !consistsOf(sum, isHex)) {
		return false
	}
	if colon := strings.LastIndexByte(name, ':'); colon > strings.LastIndexByte(name, '/') {
		if !isImageTag(name[colon+1:]) {
			return false
		}
		name = name[:colon]
	}
	if registry, path, hasSlash := strings.Cut(name, "/"); hasSlash && isRegistry(registry) {
		name = path
	}
	return len(name) <= longestPath && isImagePath(name)
}

func isImageTag(tag string) bool {
	const longest = 128
	return len(tag) <= longest && !strings.HasPrefix(tag, ".") && !strings.HasPrefix(tag, "-") &&
		consistsOf(tag, func(r rune) bool { return isAlphanumeric(r) || r == '_' || r == '.' || r == '-' })
}

// isRegistry takes a host's name or an IPv6 address in brackets, either with any port.
func isRegistry(host string) bool {
	if colon := strings.LastIndexByte(host, ':'); colon >= 0 && consistsOf(host[colon+1:], isDigit) {
		host = host[:colon]
	}
	if strings.HasPrefix(host, "[") && strings.HasSuffix(host, "]") {
		return consistsOf(strings.ToLower(host[1:len(host)-1]), func(r rune) bool { return isHex(r) || r == ':' })
	}
	for label := range strings.SplitSeq(host, ".") {
		if !consistsOf(label, func(r rune) bool { return isAlphanumeric(r) || r == '-' }) ||
			label[0] == '-' || label[len(label)-1] == '-' {
			return false
		}
	}
	return true
}

// isImagePath takes words of lower-case letters and digits, with "/", ".", "_", "__" or dashes between them.
func isImagePath(path string) bool {
	for {
		rest := strings.TrimLeftFunc(path, isLowerOrDigit)
		if rest == path || rest == "" {
			return rest != path
		}
		path = strings.TrimLeft(rest, "/._-")
		separator := rest[:len(rest)-len(path)]
		if len(separator) > 1 && separator != "__" && strings.Trim(separator, "-") != "" {
			return false
		}
	}
}

// consistsOf is false for an empty text.
func consistsOf(text string, isAllowed func(rune) bool) bool {
	return text != "" && strings.TrimLeftFunc(text, isAllowed) == ""
}

func isDigit(r rune) bool        { return '0' <= r && r <= '9' }
func isHex(r rune) bool          { return isDigit(r) || 'a' <= r && r <= 'f' }
func isLowerOrDigit(r rune) bool { return isDigit(r) || 'a' <= r && r <= 'z' }
func isAlphanumeric(r rune) bool { return isLowerOrDigit(r) || 'A' <= r && r <= 'Z' }
