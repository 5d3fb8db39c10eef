package document

import "testing"

func TestTheQuickTestPassesOnlyStrings(t *testing.T) {
	var try func(text string)
	try = func(text string) {
		if isSurelyString([]byte(text)) && (readCore(text).kind != String || readKubernetes(text).kind != String) {
			t.Errorf("%q is no string", text)
		}
		if len(text) < 4 {
			for _, c := range "09+-._~abefilnorstuxyAEFILNOSUY" {
				try(text + string(c))
			}
		}
	}
	for _, start := range []string{"", "false", "False", "FALSE", "True", "TRUE", "-.inf", "+.INF", "1.5e+3"} {
		try(start)
	}
}
