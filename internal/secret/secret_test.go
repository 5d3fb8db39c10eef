package secret

import (
	"strings"
	"testing"

	"yamlsplit/internal/split"
)

func TestALongTailChangesNothingNearTheTop(t *testing.T) {
	for _, head := range []string{
		"a: b\npassword: c\nd: e\n", "env:\n- value: a\n  name: TOKEN\n", "token: |\n  a\n  b\nc: d\n",
		"args:\n- --password\n- a\n", "url: https://a:b@c\n", "secret:\n  secretName: a\n",
	} {
		short, long := split.First([]byte(head)), split.First([]byte(head+strings.Repeat("z: z\n", 500)))
		for at := range len(head) {
			want := NewIndex(&short, false).HasCredential(at, at)
			if got := NewIndex(&long, false).HasCredential(at, at); got != want {
				t.Errorf("%q at %d: got %v", head, at, got)
			}
		}
	}
}
