package problem

import "testing"

func TestIsSlip(t *testing.T) {
	for word, want := range map[string]bool{
		"route": true, "Ruote": true, "oRute": true, "Rote": true, "Rouxte": true, "RRoute": true, "Routee": true,
		"Route": false, "Router": false, "Rout": false, "XRoute": false, "Rovte": false, "Rte": false, "": false,
	} {
		if IsSlip(word, "Route") != want {
			t.Errorf("IsSlip(%q) is not %v", word, want)
		}
	}
}
