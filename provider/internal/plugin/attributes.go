package plugin

import (
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"golang.org/x/text/unicode/norm"

	"yamlsplit/terraform-provider-yamlsplit/internal/cluster"
	"yamlsplit/terraform-provider-yamlsplit/internal/stream"
)

// byKey is one of the computed attributes objects and changes.
type byKey map[string]attr.Value

// set composes the key's accents, as Terraform would.
func (m byKey) set(key string, value types.String) { m[norm.NFC.String(key)] = value }

func (m byKey) value() types.Map { return types.MapValueMust(types.StringType, m) }

func plannedObjects(s *stream.Stream) types.Map {
	shown := byKey{}
	for _, o := range s.Objects {
		if o.IsUnknown {
			shown.set(o.Key, types.StringUnknown())
		} else {
			shown.set(o.Key, types.StringValue(o.Shown))
		}
	}
	return shown.value()
}

func recordedObjects(rec *record, drifted map[string]*cluster.Drift) types.Map {
	shown := byKey{}
	for key, o := range rec.Objects {
		if drift := drifted[key]; drift == nil {
			shown.set(key, types.StringValue(o.Shown))
		} else if !drift.IsMissing {
			shown.set(key, types.StringValue(stream.ShowDrift(o, drift)))
		}
	}
	return shown.value()
}

func changesValue(changes cluster.Changes) types.Map {
	actions := byKey{}
	for key, action := range changes {
		actions.set(key, types.StringValue(string(action)))
	}
	return actions.value()
}

func changesOf(attribute types.Map) cluster.Changes {
	changes := cluster.Changes{}
	for key, element := range attribute.Elements() {
		action, _ := element.(types.String)
		changes[key] = cluster.Action(action.ValueString())
	}
	return changes
}
