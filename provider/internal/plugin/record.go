package plugin

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"golang.org/x/text/unicode/norm"

	"yamlsplit/terraform-provider-yamlsplit/internal/cluster"
)

// record is the resource's private state, which Terraform stores and never prints. Every later release must read it.
type record struct {
	Version int `json:"version"`
	// ID is the cluster.Owner's.
	ID string `json:"id"`
	// Revision counts the applies.
	Revision int                        `json:"revision"`
	Objects  map[string]*cluster.Object `json:"objects"`
}

const (
	recordKey     = "record"
	recordVersion = 1
)

type privateState interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

func newRecord() *record {
	return &record{Version: recordVersion, Objects: map[string]*cluster.Object{}}
}

func loadRecord(ctx context.Context, private privateState, diags *diag.Diagnostics) *record {
	r := newRecord()
	text, more := private.GetKey(ctx, recordKey)
	diags.Append(more...)
	if text != nil && (json.Unmarshal(text, r) != nil || r.Version != recordVersion) {
		diags.AddError("Unreadable state",
			fmt.Sprintf("It is damaged, or a later provider wrote it. This one reads version %d.", recordVersion))
	}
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

// shownObjects is the attribute objects.
type shownObjects map[string]attr.Value

// set composes the key's accents, as Terraform would.
func (s shownObjects) set(key string, shown types.String) { s[norm.NFC.String(key)] = shown }

func (s shownObjects) value() types.Map { return types.MapValueMust(types.StringType, s) }
