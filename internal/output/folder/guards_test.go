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
