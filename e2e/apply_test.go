//go:build e2e

package e2e

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
)

// These helpers have a server judge updates. They apply on the server side, as Flux and Helm 4 do.

const (
	applyType = "application/apply-patch+yaml"
	mergeType = "application/merge-patch+json"
)

// addStorageClasses gives the cluster what most have: classes that allow expansion, of which one is the default.
func (c court) addStorageClasses(objects []object) {
	const path = "/apis/storage.k8s.io/v1/storageclasses"
	add := func(metadata object) {
		_ = c.post(path, object{"metadata": metadata, "provisioner": "a", "allowVolumeExpansion": true})
	}
	add(object{"name": "standard", "annotations": object{"storageclass.kubernetes.io/is-default-class": "true"}})
	for _, o := range objects {
		if o.text("kind") == "PersistentVolumeClaim" { // the server refuses the name of one that has no class
			add(object{"name": o.text("spec", "storageClassName")})
			add(object{"name": o.text("metadata", "annotations", "volume.beta.kubernetes.io/storage-class")})
		}
	}
}

// address is in the default namespace, unless the object names another.
func (c court) address(o object) string {
	return c.collection(object{
		"apiVersion": o["apiVersion"], "kind": o["kind"],
		"metadata": map[string]any{"namespace": cmp.Or(o.text("metadata", "namespace"), "default")},
	}) + "/" + o.text("metadata", "name")
}

// patch returns the server's message if it refuses.
func (c court) patch(path, contentType string, o object) (refusal string) {
	request, err := http.NewRequest("PATCH", c.url+path, bytes.NewReader(o.json()))
	must(c.t, err)
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", contentType)
	response, err := c.client.Do(request)
	if errors.Is(err, io.EOF) { // the server's handler panics on a few invalid objects
		return err.Error()
	}
	must(c.t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	must(c.t, err)
	if response.StatusCode < 300 {
		return ""
	}
	var status struct{ Message string }
	must(c.t, json.Unmarshal(answer, &status))
	return cmp.Or(status.Message, response.Status)
}

func (c court) applyDryRun(o object) (refusal string) {
	return c.patch(c.address(o)+"?fieldManager=test&force=true&dryRun=All", applyType, o)
}

// deploy applies an object and brings it to the state that a running cluster would. It returns the object's export.
func (c court) deploy(o object) (export object, refusal string) {
	address := c.address(o)
	if refusal := c.patch(address+"?fieldManager=test&force=true", applyType, o); refusal != "" {
		return nil, refusal
	}
	switch o.text("kind") {
	case "PersistentVolumeClaim":
		status := object{
			"phase": "Bound", "capacity": o.at("spec", "resources", "requests"),
			"currentVolumeAttributesClassName": o.at("spec")["volumeAttributesClassName"],
		}
		if refusal := c.patch(address+"/status", mergeType, object{"status": status}); refusal != "" {
			c.t.Fatal(refusal)
		}
	case "CustomResourceDefinition":
		c.await("the CRD to be established", func() bool {
			answer, _ := c.request("GET", address, nil)
			return strings.Contains(string(answer), "InitialNamesAccepted")
		})
	}
	answer, err := c.request("GET", address, nil)
	must(c.t, err)
	must(c.t, json.Unmarshal(answer, &export))
	return export, ""
}

// undeploy deletes an object, and takes off the finalizers that no controller is there to remove.
func (c court) undeploy(o object) {
	address := c.address(o)
	_, err := c.request("DELETE", address+"?gracePeriodSeconds=0&propagationPolicy=Background", nil)
	must(c.t, err)
	if o.text("kind") != "CustomResourceDefinition" { // the server itself removes a CRD's
		_ = c.patch(address, mergeType, object{"metadata": object{"finalizers": nil}}) // it is usually gone
	}
	c.await("the deletion of "+o.String(), func() bool {
		_, err := c.request("GET", address, nil)
		return err != nil
	})
}
