package plugin

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"yamlsplit/terraform-provider-yamlsplit/internal/cluster"
)

// Terraform plans a resource again just before it applies it, in a new process, and tells that plan nothing of the
// first. It also tells no resource of another's plan. So each plan leaves a note in Terraform's data folder.
//
// A note cannot widen what an apply does, because Terraform stops if the second plan's changes are not the first's.
// It lets the second plan repeat the first where it would otherwise know better, and be stopped.

// planNote is what a plan leaves for its apply. It holds keys and no values.
type planNote struct {
	// Commands are the Terraform commands that have planned this. Notes with one in common are of the same run.
	Commands []string `json:"commands"`
	// Process is the provider that first wrote the note. If an apply finds its own, the plan's notes were lost.
	Process string `json:"process"`
	// Input stands for the arguments. It is empty if they were not all known, and the note then fits any.
	Input   string          `json:"input"`
	Changes cluster.Changes `json:"changes"`
	// Adopted is that of the cluster.Plan.
	Adopted []string `json:"adopted"`
	// HasUnknownObjects is set if the resource may adopt anything.
	HasUnknownObjects bool `json:"hasUnknownObjects"`
	// IsDestroyRun is set under terraform destroy, which applies none of the ordinary plans that it begins with.
	IsDestroyRun bool `json:"isDestroyRun"`
}

// planStore has the notes of the plans that have not been applied.
type planStore struct {
	folder  string
	command string
	process string
}

// noteName is the name of a note's file.
type noteName string

func digest(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:16])
}

// noteNames returns the name to write a resource's note under, and then any other that it may have.
// A resource without state goes by its name and its cluster, which its first plan may not have known.
func noteNames(rec *record, name, host string) []noteName {
	if rec.ID != "" {
		return []noteName{noteName(digest(rec.ID))}
	}
	return []noteName{noteName(digest(name, host)), noteName(digest(name, ""))}
}

// refreshNote names the note that says only which command and provider last refreshed a resource.
func refreshNote(rec *record) noteName { return noteName(digest(rec.ID, "refresh")) }

// destroyNote is for a resource that is to be destroyed. Only terraform destroy refreshes it in one provider, and
// plans that in another.
func (s planStore) destroyNote(rec *record) planNote {
	refresh := s.load(refreshNote(rec))
	return planNote{Input: "destroy", IsDestroyRun: s.isOfThisCommand(refresh) && refresh.Process != s.process}
}

func (s planStore) path(name noteName) string { return filepath.Join(s.folder, string(name)) }

// load returns nil if there is no note, as when the plan was made on another machine.
func (s planStore) load(names ...noteName) *planNote {
	for _, name := range names {
		var note planNote
		if text, err := os.ReadFile(s.path(name)); err == nil && json.Unmarshal(text, &note) == nil {
			return &note
		}
	}
	return nil
}

// validationNote says only which command last validated the configuration. Every command that makes a plan does
// so first, and one that applies a saved plan does not.
const validationNote noteName = "validated"

// loadEarlier returns the note of the plan that this command is applying, or nil. It passes over an abandoned plan's.
func (s planStore) loadEarlier(names []noteName) *planNote {
	makesOwnPlan := s.isOfThisCommand(s.load(validationNote))
	for _, name := range names {
		if note := s.load(name); note != nil && (!makesOwnPlan || s.isOfThisCommand(note)) {
			return note
		}
	}
	return nil
}

func (s planStore) isOfThisCommand(note *planNote) bool {
	return note != nil && slices.Contains(note.Commands, s.command)
}

// save passes over a failure, since an apply is safe without the note.
func (s planStore) save(name noteName, note planNote) {
	if !s.isOfThisCommand(&note) {
		note.Commands = append(note.Commands, s.command)
	}
	note.Process = cmp.Or(note.Process, s.process)
	text, _ := json.Marshal(note) // it has only strings and booleans
	draft := s.path(name) + ".new"
	if os.MkdirAll(s.folder, 0o700) == nil && os.WriteFile(draft, text, 0o600) == nil {
		_ = os.Rename(draft, s.path(name))
	}
}

func (s planStore) remove(names ...noteName) {
	for _, name := range names {
		_ = os.Remove(s.path(name)) // there may be none
	}
}

// contract adds what the other resources of the run have planned, and not yet applied.
func (s planStore) contract(names []noteName, changes cluster.Changes) cluster.Contract {
	own := s.load(names...)
	files, err := os.ReadDir(s.folder)
	contract := cluster.Contract{Changes: changes, LacksPeerPlans: err != nil || own == nil || own.Process == s.process}
	if contract.LacksPeerPlans || own.IsDestroyRun {
		return contract
	}
	isOwnCommand := func(command string) bool { return slices.Contains(own.Commands, command) }
	for _, file := range files {
		name := noteName(file.Name())
		if peer := s.load(name); peer != nil && !slices.Contains(names, name) &&
			slices.ContainsFunc(peer.Commands, isOwnCommand) {
			contract.AdoptedByOthers = append(contract.AdoptedByOthers, peer.Adopted...)
			contract.HasUnknownPeer = contract.HasUnknownPeer || peer.HasUnknownObjects
		}
	}
	return contract
}
