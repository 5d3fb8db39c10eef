package schema

import "strings"

// These are the server's rules for names. apimachinery's own validators use
// regular expressions, which would make check several times slower.

// IsLabel reports whether name is a DNS-1123 label.
func IsLabel(name string) bool {
	return len(name) <= 63 && isWord(name, inDNSLabel)
}

// IsLetterLabel reports whether name is a label that begins with a letter, as DNS-1035 has it.
func IsLetterLabel(name string) bool { return IsLabel(name) && name[0] > '9' }

// IsSubdomain reports whether name is a DNS-1123 subdomain.
func IsSubdomain(name string) bool {
	if len(name) > 253 {
		return false
	}
	var used class
	last := dot // so that the name cannot begin with "." or "-"
	for i := range len(name) {
		c := classOf[name[i]]
		if (c|last)&dot != 0 && (c|last)&lowerOrDigit == 0 {
			return false
		}
		used |= c
		last = c
	}
	return last == lowerOrDigit && used&^(inDNSLabel|dot) == 0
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
	return value == "" || len(value) <= 63 && isWord(value, inLabelValue)
}

// IsDataKey reports whether key may be a key of a ConfigMap or a Secret.
func IsDataKey(key string) bool {
	isPath := key == "." || strings.HasPrefix(key, "..")
	return key != "" && len(key) <= 253 && !isPath && classesIn(key)&^inLabelValue == 0
}

// IsPortName reports whether name may be the name of a container's port.
func IsPortName(name string) bool {
	return len(name) <= 15 && IsLabel(name) && !strings.Contains(name, "--") && strings.Trim(name, "0123456789-") != ""
}

// MaskPrefix returns a name's prefix as the server judges it: a final "-", and the byte before it, become a letter.
func MaskPrefix(prefix string) string {
	if len(prefix) > 1 && strings.HasSuffix(prefix, "-") {
		return prefix[:len(prefix)-2] + "a"
	}
	return prefix
}

// isWord accepts letters and digits, and between them any other characters that are allowed.
func isWord(s string, allowed class) bool {
	return s != "" && classesIn(s)&^allowed == 0 && (classOf[s[0]]|classOf[s[len(s)-1]])&(dash|dot|lowLine) == 0
}

func classesIn(s string) (used class) {
	for i := range len(s) {
		used |= classOf[s[i]]
	}
	return used
}

// class is a set of sorts of character.
type class uint8

const (
	lowerOrDigit class = 1 << iota
	upper
	dash
	dot
	lowLine
	other

	inDNSLabel   = lowerOrDigit | dash
	inLabelValue = inDNSLabel | upper | dot | lowLine
)

var classOf = func() (table [256]class) {
	for c := range table {
		switch {
		case c >= 'a' && c <= 'z', c >= '0' && c <= '9':
			table[c] = lowerOrDigit
		case c >= 'A' && c <= 'Z':
			table[c] = upper
		case c == '-':
			table[c] = dash
		case c == '.':
			table[c] = dot
		case c == '_':
			table[c] = lowLine
		default:
			table[c] = other
		}
	}
	return table
}()
