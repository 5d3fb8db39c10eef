package document

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"yamlsplit/internal/bytescan"
	"yamlsplit/internal/problem"
)

// Typing is a set of rules for typing plain scalars.
type Typing string

// The schemas. The zero Typing is Auto.
const (
	Auto       Typing = "auto"       // Kubernetes for Kubernetes objects; else Core, but 0750 is text
	Kubernetes Typing = "kubernetes" // kubectl's rules
	Core       Typing = "core"       // the core schema of YAML 1.2
)

// scalar is a typed value. The text of a Bool or Number is JSON, except that
// infinities and NaN are spelt ".inf", "-.inf" and ".nan".
type scalar struct {
	kind    Kind
	text    string
	isFloat bool
}

func (s scalar) isFinite() bool {
	return s.kind != Number || !strings.Contains(s.text, "n")
}

// The plain scalars that either schema reads as other than a string fall into a few families. These
// tables have a bit for each family that can begin, and that can end, with a byte.
var typedStarts, typedEnds = func() (starts, ends [256]uint8) {
	for i, family := range [...]struct{ starts, ends string }{
		{"0123456789+-.~", "0123456789abcdefABCDEF._~nN"}, // numbers, .inf, .nan and ~
		{"nN", "nNoOlL"}, {"yY", "yYsS"}, {"oO", "nNfF"}, {"tTfF", "eE"},
	} {
		for _, c := range family.starts {
			starts[c] |= 1 << i
		}
		for _, c := range family.ends {
			ends[c] |= 1 << i
		}
	}
	return starts, ends
}()

// isSurelyString is the quick test that nearly all text passes.
func isSurelyString(text []byte) bool {
	return len(text) > 0 && typedStarts[text[0]]&typedEnds[text[len(text)-1]] == 0 || string(text) == "type"
}

// sharedWord reads the words that mean the same in both schemas.
func sharedWord(text string) (scalar, bool) {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return scalar{kind: Null}, true
	case "true", "True", "TRUE":
		return scalar{kind: Bool, text: "true"}, true
	case "false", "False", "FALSE":
		return scalar{kind: Bool, text: "false"}, true
	case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF":
		return scalar{Number, ".inf", true}, true
	case "-.inf", "-.Inf", "-.INF":
		return scalar{Number, "-.inf", true}, true
	case ".nan", ".NaN", ".NAN":
		return scalar{Number, ".nan", true}, true
	}
	return scalar{}, false
}

var numberBytes = bytescan.Set("0123456789abcdefABCDEFxXoO+-._")

// mayBeNumber keeps quantities, versions and addresses away from the slow parsers.
func mayBeNumber(text string) bool {
	for i := range len(text) {
		if !numberBytes[text[i]] {
			return false
		}
	}
	return text[0] <= '9' && strings.Count(text, ".") <= 1
}

// decimalFloat captures the sign, whole part, fraction and exponent.
var decimalFloat = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([-+]?)(?:([0-9]+)(\.[0-9]*)?|(\.[0-9]+))([eE][-+]?[0-9]+)?$`)
})

// longestRadixNumber bounds a number in base 8 or 16, whose conversion takes more than linear time.
const longestRadixNumber = 100_000

func hasRadix(text string) bool {
	return strings.HasPrefix(text, "0x") && strings.Trim(text[2:], "0123456789abcdefABCDEF") == "" ||
		strings.HasPrefix(text, "0o") && strings.Trim(text[2:], "01234567") == ""
}

// readCore types a plain scalar by YAML 1.2's core schema. Numbers keep every digit.
func readCore(text string) scalar {
	if s, ok := sharedWord(text); ok {
		return s
	}
	if !mayBeNumber(text) {
		return scalar{kind: String, text: text}
	}
	if hasRadix(text) && len(text) <= longestRadixNumber {
		if n, ok := new(big.Int).SetString(text, 0); ok {
			return scalar{kind: Number, text: n.String()}
		}
	}
	parts := decimalFloat().FindStringSubmatch(text)
	if parts == nil {
		return scalar{kind: String, text: text}
	}
	sign, whole := strings.TrimPrefix(parts[1], "+"), strings.TrimLeft(parts[2], "0")
	fraction, exponent := parts[3]+parts[4], parts[5]
	if whole == "" {
		whole = "0"
	}
	if fraction == "." {
		fraction = ".0"
	}
	return scalar{Number, sign + whole + fraction + exponent, fraction+exponent != ""}
}

// hasLeadingZero reports whether text begins like 0750 or 01234. YAML 1.1 reads octal there and YAML 1.2
// drops the zero, while the author most often means a file mode, a postcode or an account number.
func hasLeadingZero(text string) bool {
	digits := strings.TrimLeft(text, "+-")
	return len(digits) > 1 && digits[0] == '0' && digits[1] >= '0' && digits[1] <= '9'
}

// readKubernetes types a plain scalar as kubectl does, through go-yaml v2.
func readKubernetes(text string) scalar {
	switch text {
	case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON":
		return scalar{kind: Bool, text: "true"}
	case "n", "N", "no", "No", "NO", "off", "Off", "OFF":
		return scalar{kind: Bool, text: "false"}
	}
	if s, ok := sharedWord(text); ok {
		return s
	}
	if mayBeNumber(text) {
		if s, ok := kubernetesNumber(text); ok {
			return s
		}
	}
	return scalar{kind: String, text: text}
}

func kubernetesNumber(text string) (scalar, bool) {
	if text[0] == '.' {
		return kubernetesFloat(text)
	}
	text = strings.ReplaceAll(text, "_", "")
	if n, err := strconv.ParseInt(text, 0, 64); err == nil {
		return scalar{kind: Number, text: strconv.FormatInt(n, 10)}, true
	}
	if n, err := strconv.ParseUint(text, 0, 64); err == nil {
		return scalar{kind: Number, text: strconv.FormatUint(n, 10)}, true
	}
	if isDecimalFloat(text) {
		return kubernetesFloat(text)
	}
	digits, isBinary := strings.CutPrefix(text, "0b")
	n, err := strconv.ParseInt(digits, 2, 64)
	return scalar{kind: Number, text: strconv.FormatInt(n, 10)}, isBinary && err == nil
}

func kubernetesFloat(text string) (scalar, bool) {
	f, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return scalar{}, false
	}
	printed, err := json.Marshal(f)
	return scalar{Number, string(printed), true}, err == nil
}

// kubernetesKey turns a typed key into the string that kubectl makes of it.
func kubernetesKey(s scalar) (key string, ok bool) {
	if s.kind == Number && s.isFloat && s.isFinite() {
		f, _ := strconv.ParseFloat(s.text, 64)
		if math.IsInf(float64(float32(f)), 0) {
			return strings.TrimRight(s.text[:1], "0123456789") + ".inf", true
		}
		return strconv.FormatFloat(f, 'g', -1, 32), true
	}
	if s.kind == Number && !s.isFloat {
		_, err := strconv.ParseInt(s.text, 10, 64)
		return s.text, err == nil
	}
	return s.text, s.kind != Null
}

// sameValue compares two readings of one scalar, numbers by their value.
func sameValue(a, b scalar) bool {
	if a.kind == Number && b.kind == Number {
		x, _ := strconv.ParseFloat(a.text, 64)
		y, _ := strconv.ParseFloat(b.text, 64)
		return x == y
	}
	return a.kind == b.kind
}

func isDecimalFloat(text string) bool { return decimalFloat().MatchString(text) }

// String spells the value for a message.
func (s scalar) String() string {
	if s.kind == String {
		return problem.Quote(s.text)
	}
	return fmt.Sprintf("%.80s", s.text)
}

// ReadsAsString reports whether text, written with no quotes, is a string to kubectl and to YAML 1.2.
func ReadsAsString(text []byte) bool {
	return isSurelyString(text) || readKubernetes(string(text)).kind == String
}
