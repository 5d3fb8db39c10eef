// Package pattern owns regular expressions that cost nothing at start-up.
package pattern

import (
	"regexp"
	"sync"
)

// Lazy returns a function that compiles an expression when it is first needed.
func Lazy(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
