package rule

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"sync"

	"yamlsplit/internal/document"
)

var helmExponent = Rule{
	Name:      "helm-exponent",
	Summary:   "A whole number is written with an exponent, as Helm prints those from a million on",
	Help:      "A program that expects an integer cannot read it. In the template, pipe the value through int64.",
	AppliesTo: wholeObjects,
	inspect:   inspectExponents,
}

func inspectExponents(s *subject) {
	if s.goesToServer && s.Is("", "ConfigMap") {
		for _, value := range s.Root.Get("data").Pairs() {
			s.checkExponent(value)
		}
	}
	for container := range containersOf(s.pod.Get("spec")) {
		for variable := range container.Get("env").Items() {
			s.checkExponent(variable.Get("value"))
		}
		for _, field := range [...]string{"command", "args"} {
			for argument := range container.Get(field).Items() {
				s.checkExponent(argument)
			}
		}
	}
}

// settingWithExponent matches a number as Go prints it, alone on its line or as the value of one setting.
// A setting with a colon is left out: the parsers of YAML and JSON read an exponent.
var settingWithExponent = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[ \t]*(?:[\w.-]+(?: *= *| +))?["']?(-?[1-9](?:\.\d*[1-9])?e\+[01]\d)["']?;?\r?$`)
})

func (s *subject) checkExponent(value document.Node) {
	if value.Kind() != document.String || !bytes.Contains(value.Bytes(), []byte("e+")) {
		return
	}
	for line := range bytes.Lines(value.Bytes()) {
		if !bytes.Contains(line, []byte("e+")) {
			continue
		}
		match := settingWithExponent().FindSubmatch(line)
		if match == nil {
			continue
		}
		number, _ := strconv.ParseFloat(string(match[1]), 64) // the pattern has seen to it
		if math.Abs(number) < 1e6 || number != math.Trunc(number) {
			continue
		}
		message := fmt.Sprintf("%s is how Helm prints %.0f, and is no integer to most programs", match[1], number)
		if value.MayBeSecret() {
			message = "this holds a whole number with an exponent, which is no integer to most programs"
		}
		s.warn(value.Problem(message, `in the template, pipe the value through "int64"; or quote it in the values`))
		return
	}
}
