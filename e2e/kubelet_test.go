//go:build e2e

package e2e

import (
	"encoding/json"
	"strings"
	"time"
)

// runPods plays the kubelet until the test ends. A Pod becomes ready, and a Job's Pod succeeds,
// unless its image is "broken", which never starts, or "fails".
func (c *cluster) runPods() {
	ended := make(chan struct{})
	ctx := c.t.Context()
	c.t.Cleanup(func() { <-ended })
	go func() {
		defer close(ended)
		for ctx.Err() == nil {
			var pods struct{ Items []object }
			answer, _ := c.request("GET", "/api/v1/pods?fieldSelector=status.phase=Pending", nil)
			_ = json.Unmarshal(answer, &pods) // the next round makes up for a failure
			for _, pod := range pods.Items {
				c.startPod(pod)
			}
			time.Sleep(300 * time.Millisecond)
		}
	}()
}

func (c *cluster) startPod(pod object) {
	status := `{"phase": "Running", "conditions": [{"type": "Ready", "status": "True",
		"lastTransitionTime": "2020-01-01T00:00:00Z"}]}`
	switch spec := string(pod.at("spec").json()); {
	case strings.Contains(spec, `"image":"broken"`):
		status = `{"phase": "Pending",
			"containerStatuses": [{"name": "c", "state": {"waiting": {"reason": "ImagePullBackOff"}}}]}`
	case strings.Contains(spec, `"image":"fails"`):
		status = `{"phase": "Failed"}`
	case pod.text("metadata", "labels", "job-name") != "":
		status = `{"phase": "Succeeded"}`
	}
	pod["status"] = json.RawMessage(status)
	path := "/api/v1/namespaces/" + pod.text("metadata", "namespace") + "/pods/" + pod.text("metadata", "name")
	_, _ = c.request("PUT", path+"/status", pod.json())
}
