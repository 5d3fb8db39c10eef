package main

import (
	"fmt"
	"strings"
	"testing"
)

// In quadratic time, each of these would take minutes.
func TestLargeInputsTakeLinearTime(t *testing.T) {
	const count = 100_000
	repeat := func(format string) string {
		var text strings.Builder
		for i := range count {
			fmt.Fprintf(&text, format, i+1)
		}
		return strings.TrimSuffix(text.String(), ",")
	}
	service := func(metadata string) string {
		return "apiVersion: v1\nkind: Service\nmetadata:\n  name: a\n  uid: u\n  " + metadata + "\nspec:\n  ports:\n" +
			repeat("  - port: %d\n    protocol: TCP\n    nodePort: 4%[1]d\n")
	}
	for name, c := range map[string]struct {
		input, flag string
		lines       int
	}{
		"last applied ports": {
			service(`annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"spec": {"ports": [` +
				repeat(`{"port":%d},`) + `]}}'}`),
			"--clean", 6 + 2*count,
		},
		"managed ports": {
			service("managedFields: [{fieldsV1: {f:spec: {f:ports: {" +
				repeat(`'k:{"port":%d,"protocol":"TCP"}': {},`) + "}}}}]"),
			"--clean", 6 + 2*count,
		},
		"an array on one line": {"[" + repeat(`{"a":%d},`) + "]", "--expand-arrays", 2*count - 1},
		"keys to sort":         {repeat("k%d: 1\n"), "--sort-keys", count},
	} {
		got := invoke(c.input, "split", "--stdout", c.flag)
		if lines := strings.Count(got.stdout, "\n"); got.code != exitDone || lines != c.lines {
			t.Errorf("%s: exit %d with %d lines, want %d: %s", name, got.code, lines, c.lines, got.stderr)
		}
	}
	for _, passwords := range []string{repeat("A_PASSWORD=%d\n"), "[" + repeat(`{"value":%d,"name":"TOKEN"},`)} {
		if got := invoke(passwords+"a: b: @", "to-json"); got.code != exitInput {
			t.Errorf("exit %d for %.40s", got.code, passwords)
		}
	}
}
