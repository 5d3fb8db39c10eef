package schema

import (
	"encoding/base64"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"yamlsplit/internal/document"
)

// ParseQuantity reads a quantity, if the server can.
func ParseQuantity(n document.Node) (q resource.Quantity, ok bool) {
	return parseQuantity(strings.TrimSpace(n.Text()))
}

func parseQuantity(text string) (q resource.Quantity, ok bool) {
	// The parser would work out a power such as 1e999999999 digit by digit.
	if e := strings.IndexAny(text, "eE"); len(text) > 1000 || e >= 0 && len(text)-e > len("e+1000") {
		return q, false
	}
	q, err := resource.ParseQuantity(text)
	return q, err == nil
}

// DecodeBytes reads a field of bytes as the server does: base64 that may be
// wrapped over lines, a list of byte values, or null.
func DecodeBytes(n document.Node) ([]byte, bool) {
	if n.Kind() == document.String {
		data, err := base64.StdEncoding.AppendDecode(nil, n.Bytes())
		return data, err == nil
	}
	var data []byte
	for item := range n.Items() {
		b, err := strconv.ParseUint(item.Text(), 10, 8)
		if !item.IsNull() && (err != nil || item.Kind() != document.Number) {
			return nil, false
		}
		data = append(data, byte(b))
	}
	return data, n.IsNull() || n.Kind() == document.Sequence
}

// microTime names the type of a time that must have six decimal places.
const microTime = "microtime"

// fits reports whether the server can decode the value, which is not null.
func (v Value) fits() bool {
	kind := v.Kind()
	switch v.Shape {
	case String:
		return kind == document.String
	case Bool:
		return kind == document.Bool
	case Int32:
		return isInteger(v.Node, 32)
	case Int64:
		return isInteger(v.Node, 64)
	case Float:
		return kind == document.Number
	case IntOrString:
		if v.Null != NullIsZero { // a CRD's is not limited to 32 bits
			return kind == document.String || isInteger(v.Node, 64)
		}
		return kind == document.String || isInteger(v.Node, 32)
	case Bytes:
		_, ok := DecodeBytes(v.Node)
		return ok
	case Quantity:
		_, ok := ParseQuantity(v.Node)
		return ok
	case Time:
		_, err := time.Parse(v.timeLayout(), v.Text())
		return err == nil
	case List:
		return kind == document.Sequence
	case Map, Struct:
		return kind == document.Mapping || v.loose
	default:
		return true
	}
}

func (t *Type) timeLayout() string {
	if t.Name == microTime {
		return "2006-01-02T15:04:05.000000Z07:00"
	}
	return time.RFC3339
}

// isInteger takes 80.0 too, which kubectl sends as 80.
func isInteger(n document.Node, bits int) bool {
	if n.Kind() != document.Number {
		return false
	}
	if _, err := strconv.ParseInt(string(n.Bytes()), 10, bits); err == nil {
		return true
	}
	f, whole := wholeNumber(n)
	return whole && math.Abs(f) < math.Ldexp(1, bits-1)
}

func wholeNumber(n document.Node) (f float64, ok bool) {
	f, err := strconv.ParseFloat(n.Text(), 64)
	return f, n.Kind() == document.Number && err == nil && f == math.Trunc(f)
}

var expectations = [...]string{
	String: "a string", Bool: "true or false", Int32: "a whole number", Int64: "a whole number", Float: "a number",
	IntOrString: "a whole number or a string", Bytes: "base64 text", Quantity: "a quantity", Time: "a time",
	List: "a list", Map: "a mapping", Struct: "a mapping", Any: "a value",
}

func (v Value) reportWrongType() {
	if v.Shape == Bytes && v.Kind() == document.String && v.object().Name == "core.v1.Secret" {
		v.Report(BadBase64, "the value of "+v.Label()+" is not valid base64", base64Hint(v.Text()))
		return
	}
	found := v.Kind().String()
	if !v.IsNull() && v.Kind() < document.Sequence && !v.MayBeSecret() {
		found = strings.Replace(found, "a ", "the ", 1) + " " + v.Shown()
	}
	message := fmt.Sprintf("%s must be %s, not %s", v.Label(), expectations[v.Shape], found)
	if _, isWhole := wholeNumber(v.Node); isWhole && (v.Shape == Int32 || v.Shape == Int64 || v.Shape == IntOrString) {
		message = v.Label() + " has too many digits"
	}
	v.Report(WrongType, message, v.typeHint())
}

func base64Hint(text string) string {
	if strings.Contains(strings.TrimSpace(text), " ") && len(text) > 64 {
		return `a wrapped value gains spaces unless it stands under "|"; encode it on one line with base64 -w0`
	}
	return "encode it with echo -n VALUE | base64, or move it to stringData"
}

func (v Value) typeHint() string {
	_, notNumber := strconv.ParseFloat(v.Text(), 64)
	_, isWhole := wholeNumber(v.Node)
	isText := v.Kind() == document.String
	switch {
	case v.IsNull():
		return "give it a value, or delete it"
	case v.Shape == List:
		return `begin each item with "- " on a line of its own`
	case v.Shape == Map || v.Shape == Struct:
		return `write "key: value" lines, with no dashes and a space after each colon`
	case v.Kind() >= document.Sequence:
		return `check the indentation; if this is text, put it in quotes or under "|"`
	case v.Shape == String, v.Shape == Bytes && !isText:
		return QuoteHint
	case v.Shape == Bytes:
		return "encode it with base64 -w0"
	case v.Shape == Quantity:
		return "write a number with an optional suffix: m, k, M, G, T, Ki, Mi, Gi or Ti"
	case v.Shape == Time:
		return "write it like " + time.Date(2025, 1, 31, 12, 0, 0, 0, time.UTC).Format(v.timeLayout())
	case v.Shape == Bool:
		return "write true or false, without quotes"
	case isText && notNumber == nil:
		return "remove the quotes"
	case isWhole && v.Shape == Int64:
		return "keep it within 64 bits: at most 9223372036854775807"
	case isWhole:
		return "keep it within 32 bits: at most 2147483647"
	}
	return "write it in digits, with no unit"
}
