package problem

import "testing"

func TestIsTypo(t *testing.T) {
	for word, want := range map[string]bool{
		"route": true, "Ruote": true, "oRute": true, "Rote": true, "Rouxte": true, "RRoute": true, "Routee": true,
		"Route": false, "Router": false, "Rout": false, "XRoute": false, "Rovte": false, "Rte": false, "": false,
	} {
		if IsTypo(word, "Route") != want {
			t.Errorf("IsTypo(%q) is not %v", word, want)
		}
	}
}
