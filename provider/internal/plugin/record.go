package plugin

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"yamlsplit/terraform-provider-yamlsplit/internal/cluster"
)

// record is the resource's private state, which Terraform stores and never prints. Every later release must read it.
type record struct {
	Version int `json:"version"`
	// Revision counts the applies.
	Revision int `json:"revision"`
	cluster.Record
}

const (
	recordKey = "record"
	// recordVersion was 1 in release 0.3.0, which must not read a later record: it would delete shared objects.
	recordVersion = 2
)

type privateState interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

func newRecord() *record {
	return &record{Version: recordVersion, Record: cluster.Record{Objects: map[string]*cluster.Object{}}}
}

func loadRecord(ctx context.Context, private privateState, diags *diag.Diagnostics) *record {
	r := newRecord()
	text, more := private.GetKey(ctx, recordKey)
	diags.Append(more...)
	if text != nil && (json.Unmarshal(text, r) != nil || r.Version < 1 || r.Version > recordVersion) {
		diags.AddError("Unreadable state",
			fmt.Sprintf("It is damaged, or a later provider wrote it. This one reads up to version %d.", recordVersion))
	}
	r.PredatesInventory = r.Version == 1
	r.Version = recordVersion
	return r
}

func (r *record) save(ctx context.Context, private privateState, diags *diag.Diagnostics) {
	text, err := json.Marshal(r)
	if err != nil {
		diags.AddError("Cannot save the state", err.Error())
		return
	}
	diags.Append(private.SetKey(ctx, recordKey, text)...)
}

func (r *record) hasLeavingObjects() bool {
	for _, o := range r.Objects {
		if o.IsLeaving {
			return true
		}
	}
	return false
}
