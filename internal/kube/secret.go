package kube

import (
	"bytes"
	"encoding/base64"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
)

// IsSecret reports whether the object is a Secret.
func (id ID) IsSecret() bool { return id.Is("", "Secret") }

// HoldsSecret reports whether the object is a Secret or has one inside it, as a List may.
func (o *Object) HoldsSecret() bool {
	afterKind := false
	for n := range o.Root.Scalars() {
		if afterKind && (n.Is("Secret") || n.Is("SecretList")) {
			return true
		}
		afterKind = n.Is("kind")
	}
	return false
}

// PaddedValue is a Secret value that is one line of text with whitespace at either end.
type PaddedValue struct {
	Value   document.Node
	Encoded bool // it is in data, not stringData
	Text    []byte
}

// PaddedValues finds the values of a Secret that most likely gained whitespace by accident.
func (o *Object) PaddedValues() (padded []PaddedValue) {
	if !o.IsSecret() {
		return nil
	}
	for _, field := range []string{"data", "stringData"} {
		for key, value := range o.Root.Get(field).Pairs() {
			v, readable := PaddedValue{value, field == "data", value.Bytes()}, true
			if v.Encoded {
				v.Text, readable = schema.DecodeBytes(value)
			}
			if readable && value.Kind() == document.String && isPaddedLine(v.Text) && !namesFile(key.Text()) {
				padded = append(padded, v)
			}
		}
	}
	return padded
}

func isPaddedLine(text []byte) bool {
	core := bytes.Trim(text, whitespace)
	isPasswordFile := bytes.Contains(core, []byte(":$apr1$")) || bytes.Contains(core, []byte(":$2y$"))
	return len(core) < len(text) && utf8.Valid(core) && !isPasswordFile &&
		!bytes.ContainsFunc(core, func(r rune) bool { return r != '\t' && unicode.IsControl(r) })
}

const whitespace = " \t\r\n\u00A0"

var (
	fileExtensions = strings.Fields(`.yaml .yml .json .toml .ini .conf .config .cfg .cnf .properties .env
		.xml .hcl .tfvars .sh .py .js .lua .sql .tmpl .tpl .csv .acl .crt .cert .cer .pem .key .pub .csr .ca
		.dockerconfigjson .dockercfg .htpasswd .netrc .npmrc .pgpass .gitconfig .git-credentials`)
	fileNames = strings.Fields("config kubeconfig htpasswd known_hosts authorized_keys ssh-privatekey ssh-publickey")
)

// namesFile reports whether a key names a config or certificate file, which may well end in a newline.
func namesFile(key string) bool {
	key = strings.ToLower(key)
	return slices.Contains(fileExtensions, path.Ext(key)) || slices.Contains(fileNames, key)
}

// TrimSecret trims the object's PaddedValues, with a note for each.
func (o *Object) TrimSecret() {
	trimmed := map[document.Node]string{}
	for _, v := range o.PaddedValues() {
		text := bytes.Trim(v.Text, whitespace)
		if v.Encoded {
			text = base64.StdEncoding.AppendEncode(nil, text)
		}
		trimmed[v.Value] = string(text)
		o.Warn(v.Value.Problem("trimmed the whitespace around "+problem.Quote(v.Value.Key().Text())+" in "+o.Key(), ""))
	}
	if len(trimmed) > 0 {
		o.Edit(o.Root.WithStrings(trimmed))
	}
}

// strayText holds the characters that may show another line to have been folded into a part of an ID.
const strayText = " \t\n:="

// mayBeDamagedSecret reports whether the ID has stray text in it, and is not surely of another kind.
func (id ID) mayBeDamagedSecret() bool {
	hasStrayText := func(part string) bool { return strings.ContainsAny(part, strayText) }
	if hasStrayText(id.Kind) {
		return id.APIVersion != "" || strings.HasPrefix(id.Kind, "Secret")
	}
	return (id.Kind == "" || strings.HasPrefix(id.Kind, "Secret")) &&
		(hasStrayText(id.APIVersion) || hasStrayText(id.Namespace) || hasStrayText(id.Name))
}

// hideFoldedLines keeps a Secret's value out of keys, file names and messages. Each part stays as invalid as it was.
func (id *ID) hideFoldedLines(root document.Node) {
	metadata := root.Get("metadata")
	name := metadata.Get("name")
	if id.Generated {
		name = metadata.Get("generateName")
	}
	for part, value := range map[*string]document.Node{
		&id.APIVersion: root.Get("apiVersion"), &id.Kind: root.Get("kind"),
		&id.Namespace: metadata.Get("namespace"), &id.Name: name,
	} {
		switch i := strings.IndexAny(*part, strayText); {
		case i < 0, isOnOneLine(value): // as a placeholder such as ${NAME:=web} is
		case (*part)[i] == ':' || (*part)[i] == '=':
			*part = problem.Hidden
		default:
			*part = (*part)[:i] + " " + problem.Hidden
		}
	}
}

// isOnOneLine reports whether a mapping's value stands on the line of its key.
func isOnOneLine(value document.Node) bool {
	return bytes.Contains(value.Document().LineAt(value.Key().Offset()).After, value.Bytes())
}
