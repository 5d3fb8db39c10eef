package bytescan

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestIndexByRareAgreesWithIndex(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		text := make([]byte, random.IntN(12))
		for i := range text {
			text[i] = "abc"[random.IntN(3)]
		}
		if got, want := IndexByRare(text, "aba", random.IntN(3)), bytes.Index(text, []byte("aba")); got != want {
			t.Fatalf("%q: got %d, want %d", text, got, want)
		}
	}
}
