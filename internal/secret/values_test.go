package secret

import "testing"

func TestAMessageStaysASentence(t *testing.T) {
	var v Values
	for _, secret := range []string{"path", "eval", "./canarypath/x", "Port", "Not_Valid_1"} {
		v.Add(secret)
	}
	v.AddPublic("type")
	for message, want := range map[string]string{
		`correct the path "path"`:                         `correct the path ?`,
		`ServicePort has no field "Port"`:                 `ServicePort has no field ?`,
		`Service/path/a is also at ./canarypath/x`:        `Service/?/a is also at ?`,
		`"type" is "Not_Val"; did you mean "not-valid-1"`: `"type" is ?; did you mean ?`,
	} {
		if got := v.ReplaceInSentence(message, "?"); got != want {
			t.Errorf("%s\nbecomes %s\n    not %s", message, got, want)
		}
	}
	if got := v.Replace("nil pointer evaluating eval", "?"); got != "nil pointer evaluating ?" {
		t.Errorf("got %s", got)
	}
}
