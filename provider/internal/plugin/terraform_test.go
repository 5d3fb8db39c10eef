package plugin

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"yamlsplit/terraform-provider-yamlsplit/internal/mockcluster"
)

// This file plays Terraform: it refreshes and plans in one provider, and plans again and applies in another.

const resourceType = "yamlsplit_manifests"

// arguments are a block's, as JSON would have them.
type arguments map[string]any

// block is a resource in the configuration.
type block struct {
	address   string
	arguments arguments
	// unknown names the arguments that are not known until the apply. "values.A" is one element.
	unknown []string
	// ignored has the arguments that are in the configuration, but that ignore_changes keeps out of the plan.
	ignored arguments
	// isRemoved stands for a resource that has left the configuration, at its place in the order of the apply.
	isRemoved bool
	// isReplaced is -replace.
	isReplaced bool
}

func app(name string, documents ...string) block {
	return block{address: name, arguments: arguments{
		"name": name, "namespace": "shop", "yaml": strings.Join(documents, "\n---\n"),
		"timeouts": arguments{"create": "10s", "update": "10s", "delete": "10s"},
	}}
}

func removed(name string) block { return block{address: name, isRemoved: true} }

func (b block) with(argument string, value any) block {
	b.arguments = maps.Clone(b.arguments)
	b.arguments[argument] = value
	return b
}

func (b block) late(arguments ...string) block {
	b.unknown = arguments
	return b
}

// impatient is for an apply that is meant to time out.
func (b block) impatient() block {
	return b.with("timeouts", arguments{"create": "500ms", "update": "500ms"})
}

type instance struct {
	value   tftypes.Value
	private []byte
}

type workspace struct {
	t       *testing.T
	cluster *mockcluster.Cluster
	state   map[string]instance
	dataDir string
	// losesNotes has each apply run on another machine than its plan.
	losesNotes bool
	// skipsRefresh is -refresh=false.
	skipsRefresh bool
	// hasLateCluster makes the provider's settings unknown until the apply.
	hasLateCluster bool
	// settings are the provider's, other than the host.
	settings arguments
	commands int
	// said has the diagnostics since the last plan began.
	said       string
	heard      *heard
	objectType tftypes.Type
}

func newWorkspace(t *testing.T) *workspace { return workspaceFor(t, mockcluster.Start(t)) }

func workspaceFor(t *testing.T, c *mockcluster.Cluster) *workspace {
	return &workspace{t: t, cluster: c, state: map[string]instance{}, dataDir: t.TempDir(), heard: heardIn(t)}
}

func (w *workspace) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatalf("%v\n%s", err, w.said)
	}
}

func (w *workspace) hear(diagnostics []*tfprotov6.Diagnostic) (err error) {
	for _, d := range diagnostics {
		w.said += fmt.Sprintf("%s: %s: %s\n", d.Severity, d.Summary, d.Detail)
		w.heard.add(d)
		if d.Severity == tfprotov6.DiagnosticSeverityError {
			err = errors.New(d.Summary)
		}
	}
	return err
}

func (w *workspace) encode(value tftypes.Value) *tfprotov6.DynamicValue {
	encoded, err := tfprotov6.NewDynamicValue(value.Type(), value)
	w.must(err)
	return &encoded
}

func (w *workspace) decode(encoded *tfprotov6.DynamicValue) tftypes.Value {
	value, err := encoded.Unmarshal(w.objectType)
	w.must(err)
	return value
}

func (w *workspace) valueOf(given arguments, t tftypes.Type, unknown []string) tftypes.Value {
	text, err := json.Marshal(given)
	w.must(err)
	value, err := (&tfprotov6.DynamicValue{JSON: text}).Unmarshal(t)
	w.must(err)
	value, err = tftypes.Transform(value, func(path *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
		var steps []string
		for _, step := range path.Steps() {
			steps = append(steps, fmt.Sprint(step))
		}
		if slices.Contains(unknown, strings.Join(steps, ".")) {
			return tftypes.NewValue(v.Type(), tftypes.UnknownValue), nil
		}
		return v, nil
	})
	w.must(err)
	return value
}

func (w *workspace) null() tftypes.Value { return tftypes.NewValue(w.objectType, nil) }

func (w *workspace) startProvider(unknown ...string) tfprotov6.ProviderServer {
	w.commands++
	return w.restartProvider(unknown...)
}

// restartProvider starts another provider for the same command.
func (w *workspace) restartProvider(unknown ...string) tfprotov6.ProviderServer {
	server := providerserver.NewProtocol6(Provider{w.dataDir, fmt.Sprint(w.commands)})()
	schemas, err := server.GetProviderSchema(w.t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	w.must(err)
	w.objectType = schemas.ResourceSchemas[resourceType].ValueType()
	given := arguments{"host": w.cluster.URL}
	maps.Copy(given, w.settings)
	settings := w.valueOf(given, schemas.Provider.ValueType(), unknown)
	request := &tfprotov6.ConfigureProviderRequest{Config: w.encode(settings)}
	resp, err := server.ConfigureProvider(w.t.Context(), request)
	w.must(errors.Join(err, w.hear(resp.Diagnostics)))
	return server
}

func attributesOf(value tftypes.Value) map[string]tftypes.Value {
	var attributes map[string]tftypes.Value
	_ = value.As(&attributes) // a null has none
	return maps.Clone(attributes)
}

func textsIn(value tftypes.Value, attribute string) map[string]string {
	texts := map[string]string{}
	if !value.IsNull() {
		for key, element := range attributesOf(attributesOf(value)[attribute]) {
			text := "(unknown)"
			_ = element.As(&text)
			texts[key] = text
		}
	}
	return texts
}

func (w *workspace) planOne(server tfprotov6.ProviderServer, config tftypes.Value, prior instance) (instance, error) {
	proposed := config
	if !config.IsNull() && !prior.value.IsNull() {
		attributes := attributesOf(config)
		for _, computed := range []string{"objects", "changes", "status"} {
			attributes[computed] = attributesOf(prior.value)[computed]
		}
		proposed = tftypes.NewValue(w.objectType, attributes)
	}
	resp, err := server.PlanResourceChange(w.t.Context(), &tfprotov6.PlanResourceChangeRequest{
		TypeName: resourceType, Config: w.encode(config), ProposedNewState: w.encode(proposed),
		PriorState: w.encode(prior.value), PriorPrivate: prior.private,
	})
	w.must(err)
	return instance{w.decode(resp.PlannedState), resp.PlannedPrivate}, w.hear(resp.Diagnostics)
}

// step is one resource's part of a plan.
type step struct {
	block
	prior, planned instance
}

type savedPlan []step

// changes returns the attribute of all the resources, as sorted lines such as "app: delete ConfigMap/shop/a".
func (p savedPlan) changes() (lines []string) {
	for _, s := range p {
		for key, action := range textsIn(s.planned.value, "changes") {
			lines = append(lines, fmt.Sprintf("%s: %s %s", s.address, action, key))
		}
	}
	slices.Sort(lines)
	return lines
}

func (s step) isEmpty() bool { return !s.isReplaced && s.planned.value.Equal(s.prior.value) }

func (w *workspace) refresh(server tfprotov6.ProviderServer, address string) (instance, error) {
	prior, exists := w.state[address]
	if !exists {
		return instance{value: w.null()}, nil
	} else if w.skipsRefresh {
		return prior, nil
	}
	resp, err := server.ReadResource(w.t.Context(), &tfprotov6.ReadResourceRequest{
		TypeName: resourceType, CurrentState: w.encode(prior.value), Private: prior.private,
	})
	w.must(err)
	return instance{w.decode(resp.NewState), resp.Private}, w.hear(resp.Diagnostics)
}

// validate is the first step of a plan, which has a provider of its own that is not configured.
func (w *workspace) validate(blocks []block) {
	server := providerserver.NewProtocol6(Provider{w.dataDir, fmt.Sprint(w.commands)})()
	for _, b := range blocks {
		if !b.isRemoved {
			config := w.encode(w.valueOf(b.arguments, w.objectType, b.unknown))
			request := &tfprotov6.ValidateResourceConfigRequest{TypeName: resourceType, Config: config}
			resp, err := server.ValidateResourceConfig(w.t.Context(), request)
			w.must(err)
			w.must(w.hear(resp.Diagnostics))
		}
	}
}

func (w *workspace) tryPlan(blocks ...block) (plan savedPlan, err error) {
	w.said = ""
	var unknown []string
	if w.hasLateCluster {
		unknown = []string{"host"}
	}
	server := w.startProvider(unknown...)
	w.validate(blocks)
	for _, b := range blocks {
		s := step{block: b}
		if s.prior, err = w.refresh(server, b.address); err != nil {
			return nil, err
		}
		config := w.null()
		if !b.isRemoved {
			config = w.valueOf(b.arguments, w.objectType, b.unknown)
		}
		s.planned, err = w.planOne(server, config, s.prior)
		if err == nil && b.isReplaced {
			s.planned, err = w.planOne(server, config, instance{w.null(), s.planned.private})
		}
		if err != nil {
			return nil, err
		}
		plan = append(plan, s)
	}
	return plan, nil
}

// planDestroy is terraform plan -destroy, which begins with an ordinary plan.
func (w *workspace) planDestroy(blocks ...block) (plan savedPlan) {
	ordinary := w.plan(blocks...)
	server := w.restartProvider()
	for _, s := range ordinary {
		if !s.prior.value.IsNull() {
			planned, err := w.planOne(server, w.null(), s.prior)
			w.must(err)
			plan = append(plan, step{removed(s.address), s.prior, planned})
		}
	}
	return plan
}

var errInconsistent = errors.New("the provider produced an inconsistent final plan")

// tryApply takes the resources in their order, and stops at the first that fails.
func (w *workspace) tryApply(plan savedPlan) error {
	if w.losesNotes {
		w.must(os.RemoveAll(w.dataDir))
	}
	server := w.startProvider()
	for _, s := range plan {
		w.save(s.address, s.prior)
	}
	for _, s := range plan {
		if s.isEmpty() {
			continue
		}
		if s.isRemoved || s.isReplaced {
			if err := w.applyOne(server, s, w.null(), instance{w.null(), s.prior.private}); err != nil {
				return err
			}
			s.prior = instance{value: w.null()}
		}
		if !s.isRemoved {
			if err := w.planAgainAndApply(server, s); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *workspace) planAgainAndApply(server tfprotov6.ProviderServer, s step) error {
	final, err := w.planOne(server, w.valueOf(s.arguments, w.objectType, nil), s.prior)
	if err != nil {
		return err
	}
	for name, first := range attributesOf(s.planned.value) {
		if first.IsFullyKnown() && !first.Equal(attributesOf(final.value)[name]) {
			return fmt.Errorf("%w: %s was %v, and is %v", errInconsistent, name, first, attributesOf(final.value)[name])
		}
	}
	if final.value.Equal(s.prior.value) {
		return nil
	}
	written := maps.Clone(s.arguments)
	maps.Copy(written, s.ignored)
	return w.applyOne(server, s, w.valueOf(written, w.objectType, nil), final)
}

func (w *workspace) applyOne(server tfprotov6.ProviderServer, s step, config tftypes.Value, planned instance) error {
	resp, err := server.ApplyResourceChange(w.t.Context(), &tfprotov6.ApplyResourceChangeRequest{
		TypeName: resourceType, Config: w.encode(config), PriorState: w.encode(s.prior.value),
		PlannedState: w.encode(planned.value), PlannedPrivate: planned.private,
	})
	w.must(err)
	result := instance{w.decode(resp.NewState), resp.Private}
	w.save(s.address, result)
	if err = w.hear(resp.Diagnostics); err == nil && !result.value.Equal(planned.value) {
		w.t.Fatalf("the apply gave %v, and not %v", result.value, planned.value)
	}
	return err
}

func (w *workspace) save(address string, i instance) {
	if i.value.IsNull() {
		delete(w.state, address)
	} else {
		w.state[address] = i
	}
}
