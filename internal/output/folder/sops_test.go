package folder

import (
	"os"
	"path/filepath"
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

func TestCiphertextIsSeenInAnyFileOfTheFolder(t *testing.T) {
	settings, sealed := plain("ConfigMap", "a"), encrypted("ConfigMap", "a")
	const item = `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"},"data":{"p":"` + ciphertext + `"}`
	inUTF16 := "\xFF\xFE" + strings.Join(strings.Split(sealed, ""), "\x00") + "\x00"
	for name, text := range map[string]string{
		"a.sops.yaml":      sealed,
		"deep/.er/no-type": sealed,
		"several.yaml":     plain("Service", "b") + encrypted("Secret", "c") + sealed,
		"a.json":           item + `,"sops":{}}`,
		"array.json":       "[1," + item + `,"sops":{}}]`,
		"list.json":        `{"apiVersion":"v1","kind":"List","items":[` + item + `}],"sops":{}}`,
		"opaque.yaml":      encrypted(ciphertext, "'"+ciphertext+"'"),
		"old-name.yaml":    encrypted("ConfigMap", "a-5f7h"),
		"utf16.yaml":       inUTF16,
		"long.yaml":        strings.Repeat("# a comment\n", 5000) + sealed,
	} {
		t.Run(name, func(t *testing.T) {
			to := target(t.TempDir())
			place(t, to.Dir, name, text)
			refused(t, to, filepath.FromSlash(name)+" is encrypted with SOPS", file("new", settings))
			update(t, to.Dir, file("other", "apiVersion: v1\nkind: Service\nmetadata: {name: z}\n"))
			to.Force = true
			_, err := to.Update([]File{file("new", settings)})
			must(t, err)
		})
	}
}

func TestAPlainCopyBesideCiphertextIsNotWrittenAgain(t *testing.T) {
	dir := t.TempDir()
	a, b := plain("Secret", "a"), plain("Secret", "b")
	update(t, dir, filesOf(map[string]string{"a": a, "b": b})...)
	place(t, dir, "a.sops.yaml", encrypted("Secret", "a"))
	update(t, dir, filesOf(map[string]string{"a": a, "b": b + "type: b\n"})...)
	refused(t, target(dir), "SOPS", filesOf(map[string]string{"a": a + "type: a\n"})...)
}

func TestCiphertextIsSeenThroughALink(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	place(t, outside, "a", encrypted("Secret", "a"))
	if err := os.Symlink(filepath.Join(outside, "a"), filepath.Join(dir, "link")); err != nil {
		t.Skip(err)
	}
	if _, err := target(dir).Update([]File{file("a", plain("Secret", "a"))}); err == nil {
		t.Error("the Secret was written")
	}
}

// place writes a file that split does not know of.
func place(t *testing.T, dir, name, text string) {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

func filesOf(texts map[string]string) (files []File) {
	for name, text := range texts {
		f := file(name, text)
		f.Objects = strings.Contains(text, "apiVersion")
		files = append(files, f)
	}
	return files
}

func TestAnUnrelatedEncryptedSecretStopsNothing(t *testing.T) {
	to := target(t.TempDir())
	place(t, to.Dir, "db.sops.yaml", encrypted("Secret", "db"))
	update(t, to.Dir, file("webhook", plain("Secret", "webhook")))
	refused(t, to, "SOPS", file("webhook", plain("Secret", "webhook")), file("db", plain("Secret", "db")))
}
