package folder

import (
	"strings"
	"testing"
)

const (
	ciphertext = "ENC[AES256_GCM,data:AA]"
	sopsKey    = "sops:\n  mac: " + ciphertext + "\n"
)

func plain(kind, name string) string {
	return "---\napiVersion: v1\nkind: " + kind + "\nmetadata: {name: " + name + "}\ndata: {p: value}\n"
}

func encrypted(kind, name string) string {
	return strings.Replace(plain(kind, name), "value", "'"+ciphertext+"'", 1) + sopsKey
}

func TestPlainTextNeverTakesThePlaceOfCiphertext(t *testing.T) {
	type folder = map[string]string
	secret, sealed, settings := plain("Secret", "a"), encrypted("Secret", "a"), plain("ConfigMap", "b")
	opaque := encrypted(ciphertext, "'"+ciphertext+"'") // SOPS encrypts every value unless it is told otherwise
	asJSON := `{"apiVersion":"v1","kind":"Secret","metadata":{"name":"a"},"data":{"p":"` + ciphertext + `"},"sops":{}}`
	for name, c := range map[string]struct {
		before, after folder
		isAllowed     bool
	}{
		"in place":       {before: folder{"a": sealed}, after: folder{"a": secret}},
		"CRLF":           {before: folder{"a": strings.ReplaceAll(sealed, "\n", "\r\n")}, after: folder{"a": secret}},
		"JSON":           {before: folder{"a": asJSON}, after: folder{"a": secret}},
		"broken":         {before: folder{"a": sealed + "=======\n"}, after: folder{"a": settings}},
		"new file name":  {before: folder{"a": sealed}, after: folder{"renamed": secret}},
		"new name":       {before: folder{"a": sealed}, after: folder{"c": plain("Secret", "c")}},
		"existing file":  {before: folder{"a": sealed, "b": settings}, after: folder{"b": settings + secret}},
		"another kind":   {before: folder{"b": encrypted("ConfigMap", "b")}, after: folder{"c": settings}},
		"no readable ID": {before: folder{"b": opaque}, after: folder{"c": settings}},
		"one of two":     {before: folder{"a": opaque + opaque}, after: folder{"a": opaque + secret}},
		"no object":      {before: folder{"a": "p: " + ciphertext + "\n" + sopsKey}, after: folder{"b": "p: value\n"}},
		"key left over":  {before: folder{"a": sealed}, after: folder{"a": secret + sopsKey}},
		"shared file": {
			before: folder{"a": sealed + encrypted("Secret", "c")},
			after:  folder{"a": secret + encrypted("Secret", "c")},
		},

		"still encrypted": {folder{"a": sealed}, folder{"renamed": sealed, "c": plain("Secret", "c")}, true},
		"gone upstream":   {folder{"a": sealed + settings + sopsKey}, folder{"a": settings}, true},
		"plain neighbour": {folder{"a": sealed + settings}, folder{"a": sealed + settings + "b: 1\n"}, true},
		"plain all along": {
			folder{"a": sealed, "c": plain("Secret", "c")}, folder{"c": plain("Secret", "c") + "type: a\n"}, true,
		},
		"only quoted": {folder{"a": "example: |\n  p: " + ciphertext + "\n  sops:\n"}, folder{"a": "example: 1"}, true},
	} {
		t.Run(name, func(t *testing.T) {
			for _, prune := range []bool{false, true} {
				dir := t.TempDir()
				update(t, dir, filesOf(c.before)...)
				to := target(dir)
				to.Prune = prune
				if !c.isAllowed {
					refused(t, to, "SOPS", filesOf(c.after)...)
					to.Force = true
				}
				_, err := to.Update(filesOf(c.after))
				must(t, err)
			}
		})
	}
}

func filesOf(texts map[string]string) (files []File) {
	for name, text := range texts {
		f := file(name, text)
		f.Objects = strings.Contains(text, "apiVersion")
		files = append(files, f)
	}
	return files
}
