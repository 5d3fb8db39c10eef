package schema

import (
	"encoding/binary"
	"fmt"
	"hash/maphash"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
)

var seed = maphash.MakeSeed()

// checkUnique reports each item of a list that repeats an earlier one.
func (v Value) checkUnique(u *Unique) {
	if v.Len() < 2 {
		return
	}
	v.w.doubt = false
	seen := make(map[uint64]document.Node, v.Len()) // a small one stays on the stack
	for item := range v.items() {
		id, ok := item.identity(u.Keys)
		if !ok || v.w.doubt || item.isUnchecked() {
			continue
		}
		if earlier, twice := seen[id]; twice {
			item.reportRepeat(v.Child(v.Above, earlier, v.Elem), u)
		} else {
			seen[id] = item.Node
		}
	}
}

// identity returns a hash of an item's keys, or of all of it. An item that lacks its first key has none.
func (v Value) identity(keys []string) (id uint64, ok bool) {
	text := v.w.scratch[:0]
	if len(keys) == 0 {
		text = appendIdentity(text, v.Node)
	}
	for i, name := range keys {
		key := v.field(name)
		switch byDefault := v.Fields[name].Default; {
		case key.isSet():
			text = appendIdentity(text, key.Node)
		case key.defaulted:
			text = append(append(text, key.fallback...), 0, byte(document.String))
		case i > 0 || !byDefault.IsNull():
			text = appendIdentity(text, byDefault)
		default:
			return 0, false
		}
	}
	v.w.scratch = text
	return maphash.Bytes(seed, text), true
}

func appendIdentity(text []byte, n document.Node) []byte {
	if n.Kind() >= document.Sequence {
		text = binary.LittleEndian.AppendUint64(text, n.Digest())
	}
	return append(append(text, n.Bytes()...), 0, byte(n.Kind()))
}

func (v Value) reportRepeat(earlier Value, u *Unique) {
	at, earlierAt := v, earlier
	if len(u.Keys) > 0 && v.has(u.Keys[0]) {
		at, earlierAt = v.field(u.Keys[0]), earlier.field(u.Keys[0])
	}
	message := fmt.Sprintf("%s already has this item, on %s", quote(v.Above), lineOf(earlierAt))
	hint := "delete one of the two"
	if len(u.Keys) > 0 {
		message = fmt.Sprintf("%s already has an item with this %s, on %s",
			quote(v.Above), strings.Join(u.Keys, " and "), lineOf(earlierAt))
		hint = "change or delete one of the two"
	}
	switch {
	case v.Name == "core.v1.EnvVar":
		at.Report(RepeatedEnv,
			fmt.Sprintf("the variable %s is also set on %s", problem.Quote(at.Text()), lineOf(earlierAt)),
			"delete one of the two: the later wins, and server-side apply refuses the repeat")
	case u.OnlyApply:
		at.Report(RepeatedItem, message, hint+": server-side apply refuses the repeat")
	default:
		at.Report(Conflict, message, hint)
		v.markFaulty()
	}
}
