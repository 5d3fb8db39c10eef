package folder

import (
	"bytes"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/split"
)

// content describes one document of a file, or one item of a List.
type content struct {
	file string
	// key is the object's key or, if that is missing or encrypted, its fields.
	key string
	// fields is the top-level keys, which SOPS leaves readable.
	fields string
	// kind is empty if it is missing or encrypted.
	kind                            string
	isObject, isSecret, isEncrypted bool
}

// encryptedPrefix opens each value that SOPS has encrypted.
const encryptedPrefix = "ENC["

// contentsOf reads a file's documents. Of a broken one, it can only tell whether it looks encrypted.
func contentsOf(file string, text []byte) (contents []content) {
	splitter := split.New(bytes.NewReader(text), len(text))
	parser := document.Parser{Options: document.Options{LastKeyWins: true}}
	for {
		piece, err := splitter.Next()
		if err != nil {
			return contents
		}
		doc, prob := parser.Parse(document.Input{Piece: piece})
		if prob != nil && mayBeEncrypted(piece.Text) {
			contents = append(contents, content{file: file, isEncrypted: true})
		}
		if doc == nil || doc.Root.IsNull() {
			continue
		}
		kube.EachObject(doc, kube.BareLists, func(o *kube.Object) bool {
			contents = append(contents, describe(file, o))
			return true
		})
	}
}

func mayBeEncrypted(text []byte) bool {
	return bytes.Contains(text, []byte(encryptedPrefix)) && bytes.Contains(text, []byte("sops"))
}

func describe(file string, o *kube.Object) content {
	c := content{
		file: file, key: o.Key(), kind: o.Kind, isObject: o.IsKubernetes() && o.IsNamed(), isSecret: o.HoldsSecret(),
	}
	hasSOPSKey := o.Root.Get("sops").Kind() == document.Mapping
	var fields []string
	for key, value := range o.Root.Pairs() {
		if !key.Is("sops") {
			fields = append(fields, key.Text())
			c.isEncrypted = c.isEncrypted || hasSOPSKey && hasEncryptedValue(value)
		}
	}
	slices.Sort(fields)
	c.fields = strings.Join(fields, ",")
	if c.key == "" || strings.Contains(c.key, encryptedPrefix) {
		c.key = c.fields
	}
	if strings.HasPrefix(c.kind, encryptedPrefix) {
		c.kind = ""
	}
	return c
}

func hasEncryptedValue(n document.Node) bool {
	for scalar := range n.Scalars() {
		if bytes.HasPrefix(scalar.Bytes(), []byte(encryptedPrefix)) {
			return true
		}
	}
	return false
}
