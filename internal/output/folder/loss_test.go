package folder

import (
	"fmt"
	"testing"
)

func objects(n int) (files []File) {
	for i := range n {
		files = append(files, file(fmt.Sprint(i), anObject))
	}
	return files
}

func forced(t *testing.T, dir string, files ...File) {
	t.Helper()
	to := target(dir)
	to.Force = true
	_, err := to.Update(files)
	must(t, err)
}

func TestPruningMostFiles(t *testing.T) {
	for _, c := range []struct {
		before, after int
		allowed       bool
	}{{6, 1, true}, {7, 1, false}, {12, 6, true}, {13, 6, false}, {59, 2, false}} {
		t.Run(fmt.Sprint(c.before, " to ", c.after), func(t *testing.T) {
			dir := t.TempDir()
			update(t, dir, objects(c.before)...)
			if c.allowed {
				update(t, dir, objects(c.after)...)
				return
			}
			refused(t, target(dir), fmt.Sprintf("remove %d of the %d", c.before-c.after, c.before), objects(c.after)...)
			forced(t, dir, objects(c.after)...)
		})
	}
}

func TestLosingEveryObject(t *testing.T) {
	dir := t.TempDir()
	keeping := target(dir)
	keeping.Prune = false
	update(t, dir, file("all", anObject))
	refused(t, target(dir), "no Kubernetes object", file("page", "404"))
	refused(t, target(dir), "no Kubernetes object")
	refused(t, keeping, "no Kubernetes object", file("all", "404"))

	_, err := keeping.Update([]File{file("page", "404")})
	must(t, err)
	expectNames(t, dir, "all", "page")
	forced(t, dir, file("page", "404"))
	update(t, dir, file("other", "no objects before or after"))
	expectNames(t, dir, "other")
}

func TestEncryptedFilesStay(t *testing.T) {
	secret := func(name, text string) File {
		f := file(name, text)
		f.Private = true
		return f
	}
	for name, encrypted := range map[string]string{
		"YAML": "p: ENC[AES256_GCM,data:AA]\nsops:\n  version: 3.9.0\n",
		"CRLF": "p: ENC[AES256_GCM,data:AA]\r\nsops:\r\n  version: 3.9.0\r\n",
		"JSON": "{\n\t\"p\": \"ENC[AES256_GCM,data:AA]\",\n\t\"sops\": {\n\t}\n}",
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			update(t, dir, secret("a", "plain"))
			put(t, dir, "a", encrypted)
			refused(t, target(dir), "SOPS", secret("a", "plain"))
			refused(t, target(dir), "SOPS", secret("renamed", "plain"))
			update(t, dir, secret("a", encrypted+"\n"))
			forced(t, dir, secret("a", "plain"))

			put(t, dir, "a", encrypted)
			update(t, dir, file("b", "the Secret is gone upstream"))
			expectNames(t, dir, "b")
		})
	}
	dir := t.TempDir()
	update(t, dir, file("a", "example: |\n  p: ENC[AES256_GCM,data:AA]\n  sops:\n"))
	update(t, dir, file("a", "it only quoted one"))
}
