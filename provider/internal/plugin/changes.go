package plugin

import (
	"context"
	"errors"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"yamlsplit/terraform-provider-yamlsplit/internal/stream"
)

// planChanges works out the attribute changes. The stream is nil if it is not known yet, and
// the earlier note if there is none.
func (r *manifests) planChanges(
	ctx context.Context, plan *model, s *stream.Stream, rec *record, earlier *planNote, diags *diag.Diagnostics,
) planNote {
	client, err := r.client()
	set := newSet(client, plan, rec)
	if s == nil || !plan.hasKnownPolicy(ctx) {
		return planNote{Changes: set.PlanUnknown().Changes, HasUnknownObjects: true}
	}
	defer func() { addWarnings(diags, set.Warnings, s.Redactor) }()
	if errors.Is(err, errUnknownCluster) {
		return planNote{Changes: set.PlanFromRecord(s.Objects).Changes, Adopted: newKeys(s, rec)}
	}
	input := ""
	if areKnown(ctx, plan.Objects) {
		input = digest(plan.Objects.String(), plan.Wait.String(), plan.DeleteData.String(), plan.AllowReplace.String())
	}
	fits := earlier != nil && input != "" && (earlier.Input == "" || earlier.Input == input)
	// Read removes the note of an earlier run. A resource without state is not read, so its note may be old.
	if fits && (rec.ID != "" || earlier.Input == "") {
		return *earlier
	}
	if err != nil || r.release() == 0 { // the cluster does not answer yet
		return planNote{Input: input, Changes: set.PlanFromRecord(s.Objects).Changes, Adopted: newKeys(s, rec)}
	}
	found, err := set.Plan(ctx, s.Objects)
	addFailures(diags, err, s.Redactor)
	note := planNote{Input: input, Changes: found.Changes, Adopted: found.Adopted}
	if fits {
		note.disregard(found.Recent, earlier)
	}
	return note
}

// disregard keeps an earlier plan's actions for the objects that this run has made or changed.
func (n *planNote) disregard(keys []string, earlier *planNote) {
	n.Commands, n.Process = earlier.Commands, earlier.Process
	current := maps.Clone(n.Changes)
	for _, key := range keys {
		if action, isNamed := earlier.Changes[key]; isNamed {
			n.Changes[key] = action
		} else {
			delete(n.Changes, key)
		}
	}
	if !maps.Equal(n.Changes, current) { // a later command would not know them to be recent
		n.Input = ""
	}
}

// newKeys returns those of all the objects that the resource may turn out to adopt.
func newKeys(s *stream.Stream, rec *record) (keys []string) {
	for _, o := range s.Objects {
		if rec.Objects[o.Key] == nil {
			keys = append(keys, o.Key)
		}
	}
	return keys
}
