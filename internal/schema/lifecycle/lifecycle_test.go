package lifecycle

import "testing"

func TestParseRelease(t *testing.T) {
	for text, want := range map[string]Release{
		"1.31": 31, "v1.31.2": 31, "v1.30.4-gke.100": 30, "1.29+": 29, "1.50": 50,
		"1.3": 0, "2.31": 0, "31": 0, "1.": 0, "1.+31": 0, "latest": 0, "": 0,
	} {
		if got, err := ParseRelease(text); got != want || (err == nil) != (want != 0) {
			t.Errorf("%q gave %d, %v; want %d", text, got, err, want)
		}
	}
}

func TestBest(t *testing.T) {
	for _, c := range []struct {
		group, kind string
		release     Release
		want        string
	}{
		{"extensions", "Ingress", Newest, "networking.k8s.io/v1"},
		{"extensions", "Deployment", Oldest, "apps/v1"},
		{"batch", "CronJob", 20, "batch/v1beta1"},
		{"autoscaling", "HorizontalPodAutoscaler", Newest, "autoscaling/v2"},
		{"events.k8s.io", "Event", Newest, "events.k8s.io/v1"},
		{"", "Event", Newest, "v1"},
		{"policy", "PodSecurityPolicy", 25, ""},
	} {
		if got, _ := Best(c.group, c.kind, c.release); got.APIVersion != c.want {
			t.Errorf("%s in %s: got %q, want %q", c.kind, c.release, got.APIVersion, c.want)
		}
	}
}

// A table made from a newer k8s.io/api must come with a new Newest.
func TestNewestIsTheTables(t *testing.T) {
	var latest Release
	for _, kind := range Kinds() {
		for _, a := range Versions(kind) {
			latest = max(latest, a.Introduced)
		}
	}
	if latest != Newest {
		t.Errorf("the table goes up to %s, and Newest is %s", latest, Newest)
	}
}
