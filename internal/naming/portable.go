package naming

import (
	"crypto/sha256"
	"encoding/hex"
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Default file names are stored in users' repositories, so the rules in this
// file and in defaults.go must never change.

const longestName = 255 // bytes

// Portable makes one file or folder name fit for Linux, macOS and Windows.
func Portable(name string) string {
	name = strings.Map(func(r rune) rune {
		if isReserved(r) {
			return '_'
		}
		return r
	}, norm.NFC.String(name))
	// Windows drops dots and spaces from the end. This also disarms "." and "..".
	kept := strings.TrimRight(name, ". ")
	name = kept + strings.Repeat("_", len(name)-len(kept))
	if isSpecial(name) {
		name = "_" + name
	}
	if len(name) > longestName {
		ext := path.Ext(name)
		if len(ext) > 16 {
			ext = ""
		}
		tail := "_" + shortHash(name) + ext
		name = strings.ToValidUTF8(name[:longestName-len(tail)], "") + tail
	}
	return name
}

// isReserved covers Windows' punctuation, control characters, and the invisible
// ones that macOS ignores in a name or that reorder it on screen.
func isReserved(r rune) bool {
	return unicode.IsControl(r) || strings.ContainsRune(`<>:"/\|?*`, r) ||
		r >= 0x200B && r <= 0x200F || r >= 0x2028 && r <= 0x202E || r >= 0x2060 && r <= 0x206F ||
		r == 0xFEFF || r == 0xFFFE || r == 0xFFFF
}

// isSpecial reports whether Windows, git or yamlsplit gives the name a meaning.
func isSpecial(name string) bool {
	name = strings.ToLower(name)
	if name == ".git" || name == "git~1" || strings.HasPrefix(name, ".yamlsplit") {
		return true
	}
	stem, _, _ := strings.Cut(name, ".")
	stem = strings.TrimRight(stem, " ")
	if strings.HasPrefix(stem, "com") || strings.HasPrefix(stem, "lpt") {
		digit := []rune(stem[3:])
		return len(digit) == 1 && strings.ContainsRune("0123456789¹²³", digit[0])
	}
	return slices.Contains([]string{"con", "prn", "aux", "nul", "conin$", "conout$"}, stem)
}

// Fold returns the same text for names that are one file on macOS or Windows.
func Fold(name string) string {
	return strings.ReplaceAll(strings.ToLower(strings.ToUpper(name)), "ß", "ss")
}

func shortHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:4])
}

func hasLetterOrDigit(s string) bool {
	return strings.ContainsFunc(s, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}
