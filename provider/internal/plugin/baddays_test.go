package plugin

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"yamlsplit/terraform-provider-yamlsplit/internal/mockcluster"
)

var badDays = flag.Int("bad-days", 10, "how many seeds TestBlindBadDays tries, for ten applies each")

// pool has the objects that resources may declare, by key. Some have a second version, which is a replacement.
var pool = map[string][]string{
	"ConfigMap/shop/x": {configMap("x")}, roleKey: {role}, claimKey: {claim("data")}, databaseKey: {database},
	bindingKey:  {binding, edited(binding, "view", "edit")},
	webKey:      {web, edited(web, "app: web", "app: new")},
	dbKey:       {db, edited(db, "10Gi", "20Gi")},
	jobKey("j"): {job("j", "app:1"), job("j", "app:2")},
	crdKey:      {crd}, "Namespace/shop": {shop},
}

// badDay is one apply of up to three resources.
type badDay struct {
	blocks []block
	// declared has the keys of all the inputs.
	declared map[string]bool
}

func newBadDay(random *rand.Rand, w *workspace) badDay {
	day := badDay{declared: map[string]bool{}}
	version := random.IntN(2)
	for _, name := range []string{"a", "b", "c"} {
		if random.IntN(5) == 0 {
			if _, exists := w.state[name]; exists {
				day.blocks = append(day.blocks, removed(name))
			}
			continue
		}
		var documents []string
		for _, key := range slices.Sorted(maps.Keys(pool)) {
			if random.IntN(3) == 0 {
				documents = append(documents, pool[key][version%len(pool[key])])
				day.declared[key] = true
			}
		}
		b := tenant(name, documents...).with("allow_replace", []string{"Deployment", "StatefulSet"})
		if random.IntN(3) == 0 {
			b = b.late("yaml")
		}
		day.blocks = append(day.blocks, b)
	}
	random.Shuffle(len(day.blocks), func(i, j int) { day.blocks[i], day.blocks[j] = day.blocks[j], day.blocks[i] })
	return day
}

// requireContract compares what has gone with the plan. A destroy names all of its resource's objects.
func (w *workspace) requireContract(plan savedPlan) {
	w.t.Helper()
	named := map[string]bool{}
	for _, s := range plan {
		for key, action := range textsIn(s.planned.value, "changes") {
			named[key] = named[key] || action != "adopt"
		}
		for key := range textsIn(s.prior.value, "objects") {
			named[key] = named[key] || s.isRemoved
		}
	}
	for _, key := range w.logged("delete", "collect") {
		if !named[key] || strings.HasPrefix(key, "PersistentVolumeClaim") {
			w.t.Fatalf("%s was lost under the plan %q\n%s", key, plan.changes(), w.said)
		}
	}
}

// TestBlindBadDays has resources share and move objects in any order, with unknown inputs and failing lists.
func TestBlindBadDays(t *testing.T) {
	for seed := range uint64(*badDays) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			w := newWorkspace(t)
			w.cluster.Put(crd)
			for range 10 {
				w.liveThrough(newBadDay(random, w), random)
			}
			w.cleanUp()
		})
	}
}

func (w *workspace) liveThrough(day badDay, random *rand.Rand) {
	for owner, name := range map[string]string{databaseKey: "of-the-database", dbKey: "data-db-0"} {
		if w.cluster.Get(owner) != nil && w.cluster.Get("PersistentVolumeClaim/shop/"+name) == nil {
			w.cluster.Put(claim(name), owner)
		}
	}
	w.cluster.Refuse, w.cluster.Log = nil, nil
	failsLists := random.IntN(4) == 0
	if failsLists {
		code := listFailures[random.IntN(len(listFailures))]
		w.refuse(code, func(r mockcluster.Request) bool { return r.Verb == "list" })
	}
	w.losesNotes = random.IntN(5) == 0
	plan := w.plan(day.blocks...)
	err := w.tryApply(plan)
	w.requireContract(plan)
	isUndisturbed := !failsLists && !slices.ContainsFunc(day.blocks, func(b block) bool { return b.unknown != nil })
	if isUndisturbed && !w.losesNotes || !w.losesNotes && errors.Is(err, errInconsistent) {
		w.must(err)
	}
	for key := range day.declared {
		if err == nil && w.cluster.Get(key) == nil {
			w.t.Fatalf("the apply was green, and %s is missing: %q\n%s", key, w.cluster.Log, w.said)
		}
	}
}

// cleanUp requires that no object is left with an owner that will never let go of it.
func (w *workspace) cleanUp() {
	w.cluster.Refuse, w.losesNotes = nil, false
	w.apply(tenant("a"), tenant("b"), tenant("c"))
	w.apply(removed("a"), removed("b"), removed("c"))
	for _, key := range w.cluster.Keys() {
		if o := w.cluster.Get(key); o.GetLabels()["yamlsplit/owner"] != "" {
			w.t.Errorf("%s is left with %v and %v", key, o.GetLabels(), o.GetAnnotations()["yamlsplit/shared-with"])
		}
	}
}
