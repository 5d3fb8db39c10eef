package rule

import (
	_ "crypto/sha512" // for the digests that the library knows
	"math/rand/v2"
	"strings"
	"testing"

	images "github.com/distribution/reference"
)

func TestImageGrammarIsThatOfTheRuntimes(t *testing.T) {
	hex := strings.Repeat("0123456789abcdef", 4)
	parts := []string{
		"a", "a", "b1", "a", "1", "A", "example.org", "localhost", "/", "/", "/", ":", ":", ".", "-", "--", "_", "__",
		":5000", ":v1.2", "[::1]", "[A:b]", "[", "]", "@", "+", " ", "é", hex, "@sha256:" + hex, "@sha512:" + hex + hex,
		"@md5:" + hex[:32], strings.Repeat("n", 64),
	}
	random := rand.New(rand.NewPCG(1, 1))
	valid := 0
	for range 30_000 {
		var image string
		for range 1 + random.IntN(6) {
			image += parts[random.IntN(len(parts))]
		}
		_, err := images.ParseNormalizedNamed(image)
		if isImageReference(image) != (err == nil) {
			t.Errorf("%q: the library says %v", image, err)
		}
		if err == nil {
			valid++
		}
	}
	if valid < 1000 {
		t.Errorf("only %d references were valid", valid)
	}
}
