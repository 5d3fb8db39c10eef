package repo

import (
	"os"
	"path/filepath"
	"strings"
	"unicode"
)

var scriptName = lazyPattern(`^(Makefile|[Jj]ustfile|Tiltfile|Taskfile\.ya?ml)$|\.(sh|mk|py|go)$`)

// ScriptThatNames returns a script or program that mentions a missing file by name, and so may write it, or "".
// It looks in the folders above the file, as far as the root of the repository.
func (t *Tree) ScriptThatNames(missing string) string {
	path := t.Resolve(missing)
	if t.folderOf(path).root() == nil {
		return ""
	}
	for at := range t.folderOf(path).upwards() {
		if script := at.fileNamesInScripts()[filepath.Base(path)]; script != "" {
			return t.shown(script)
		}
	}
	return ""
}

// fileNamesInScripts returns the words with a dot in the folder's scripts, each with a script that has it.
func (f *folder) fileNamesInScripts() map[string]string {
	if f.mentions != nil {
		return f.mentions
	}
	f.mentions = map[string]string{}
	endsName := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-", r)
	}
	entries, _ := os.ReadDir(f.path)
	for _, entry := range entries {
		if !scriptName().MatchString(entry.Name()) {
			continue
		}
		script := filepath.Join(f.path, entry.Name())
		for word := range strings.FieldsFuncSeq(string(readSmall(script)), endsName) {
			if strings.Contains(word, ".") {
				f.mentions[word] = script
			}
		}
	}
	return f.mentions
}
