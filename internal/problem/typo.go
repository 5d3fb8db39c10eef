package problem

import "strings"

// IsTypo reports whether word is name with one typing mistake: the wrong case,
// two neighbours swapped, a letter doubled, or an inner letter dropped or added.
// It is stricter than Nearest, so that it can be the ground for an error: "Route"
// and "Router", or "IPv4Pool" and "IPv6Pool", are different words.
func IsTypo(word, name string) bool {
	if word == name {
		return false
	}
	long, short := strings.ToLower(word), strings.ToLower(name)
	if len(long) < len(short) {
		long, short = short, long
	}
	i := 0
	for i < len(short) && long[i] == short[i] {
		i++
	}
	switch len(long) - len(short) {
	case 0:
		return i == len(long) ||
			i+1 < len(long) && long[i] == short[i+1] && long[i+1] == short[i] && long[i+2:] == short[i+2:]
	case 1:
		return i > 0 && long[i+1:] == short[i:] && (i < len(short) || long[i] == long[i-1])
	}
	return false
}
