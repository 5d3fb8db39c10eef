package folder

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/split"
)

// content describes one document of a file, or one item of a List or an array.
type content struct {
	file string
	// key is the object's key or, if that is missing or encrypted, its fields.
	key string
	// fields is the top-level keys, which SOPS leaves readable.
	fields string
	// kind is empty if it is missing or encrypted.
	kind                            string
	isObject, isSecret, isEncrypted bool
	name                            string // empty if it is missing or encrypted
	isForeign                       bool   // its file is not one of split's
}

// encryptedPrefix opens each value that SOPS has encrypted.
const encryptedPrefix = "ENC["

// contentsOf reads a file's documents. Of a broken one, it can only tell whether it looks encrypted.
func contentsOf(file string, text []byte) (contents []content) {
	splitter := split.New(bytes.NewReader(text), document.MaxSize)
	splitter.Expect(int64(len(text)))
	parser := document.Parser{Options: document.Options{LastKeyWins: true}}
	addBroken := func(text []byte) {
		if mayBeEncrypted(text) {
			contents = append(contents, content{file: file, isEncrypted: true})
		}
	}
	for {
		piece, err := splitter.Next()
		if errors.Is(err, io.EOF) {
			return contents
		}
		if err != nil {
			addBroken(text)
			return contents
		}
		for doc, prob := range parser.ParseArray(document.Input{Piece: piece}) {
			if prob != nil {
				addBroken(piece.Text)
				break
			}
			if doc == nil || doc.Root.IsNull() {
				continue
			}
			listHasSOPSKey := hasSOPSKey(doc.Root)
			kube.EachObject(doc, kube.AllLists, func(o *kube.Object) bool {
				contents = append(contents, describe(file, o, listHasSOPSKey))
				return true
			})
		}
	}
}

func hasSOPSKey(root document.Node) bool { return root.Get("sops").Kind() == document.Mapping }

func mayBeEncrypted(text []byte) bool {
	return bytes.Contains(text, []byte(encryptedPrefix)) && bytes.Contains(text, []byte("sops"))
}

func describe(file string, o *kube.Object, listHasSOPSKey bool) content {
	c := content{
		file: file, key: o.Key(), kind: o.Kind, isObject: o.IsKubernetes() && o.IsNamed(), isSecret: o.HoldsSecret(),
	}
	isFromSOPS := listHasSOPSKey || hasSOPSKey(o.Root)
	var fields []string
	for key, value := range o.Root.Pairs() {
		if !key.Is("sops") {
			fields = append(fields, key.Text())
			c.isEncrypted = c.isEncrypted || isFromSOPS && hasEncryptedValue(value)
		}
	}
	slices.Sort(fields)
	c.fields = strings.Join(fields, ",")
	if c.key == "" || strings.Contains(c.key, encryptedPrefix) {
		c.key = c.fields
	} else {
		c.name = o.Name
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
