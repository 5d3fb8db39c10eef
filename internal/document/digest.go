package document

import (
	"bytes"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"

	"yamlsplit/internal/bytescan"
)

var (
	seed     = maphash.MakeSeed()
	wordSeed = [2]uint64{rand.Uint64(), rand.Uint64()}
)

// Digest returns a hash of the node's value and tags, in which style, comments and the
// order of keys play no part. It is seeded anew in each run: never store it.
func (n Node) Digest() uint64 {
	sum, _ := n.t.digest(n.i)
	return sum + n.t.doc.keysDigest
}

// IsIdentical reports whether two nodes have the same value and tags, with their keys in the same order.
func (n Node) IsIdentical(other Node) bool {
	if n.t == nil || other.t == nil || n.node().Span() != other.node().Span() {
		return false
	}
	for k := range n.node().Span() {
		a, b := Node{n.t, n.i + k}, Node{other.t, other.i + k}
		if a.Kind() != b.Kind() || a.Len() != b.Len() || a.Tag() != b.Tag() || !bytes.Equal(a.Bytes(), b.Bytes()) {
			return false
		}
	}
	return true
}

// digest also returns the index of the node's next sibling.
func (t *tree) digest(i int) (sum uint64, next int) {
	n := &t.Nodes[i]
	sum, next = uint64(n.Kind), i+1
	switch n.Kind {
	case Null:
	case Sequence:
		for range n.From {
			var item uint64
			item, next = t.digest(next)
			sum = mix(sum, item)
		}
	case Mapping:
		for range n.From / 2 {
			var key, value uint64
			key, next = t.digest(next)
			value, next = t.digest(next)
			sum += mix(key, value)
		}
	default:
		sum += hashText(t.Bytes(n))
	}
	if n.Tag.HasName() {
		sum = mix(sum, maphash.String(seed, t.TagName(n)))
	}
	return sum, next
}

// hashText takes short text, which is most of it, as two words with no call or loop.
func hashText(text []byte) uint64 {
	n := uint(len(text))
	if n > 16 {
		return maphash.Bytes(seed, text)
	}
	if cap(text) < 16 {
		text = append(make([]byte, 0, 16), text...)
	}
	words, low := text[:16], min(n, 8)
	a, b := bytescan.Word(words, 0)&(1<<(8*low)-1), bytescan.Word(words, 8)&(1<<(8*(n-low))-1)
	return mix(a^wordSeed[0], b^wordSeed[1]) + uint64(n)<<8
}

func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^0x9E3779B97F4A7C15, b^0xD1B54A32D192ED03)
	return high ^ low
}
