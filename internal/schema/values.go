package schema

import (
	"encoding/base64"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"yamlsplit/internal/document"
)

// ParseQuantity reads a quantity, if the server can.
func ParseQuantity(n document.Node) (q resource.Quantity, ok bool) {
	text := strings.TrimSpace(n.Text())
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
