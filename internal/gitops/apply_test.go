package gitops

import (
	"slices"
	"strings"
	"testing"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/render"
)

func parse(text string) *kube.Object {
	return render.Parse("f", []byte(text), render.Reading{}).Objects[0]
}

func annotated(annotations string) *kube.Object {
	annotations = strings.NewReplacer("flux/", fluxGroup+"/", "argo/", "argocd.argoproj.io/").Replace(annotations)
	return parse("{apiVersion: v1, kind: Service, metadata: {name: web, annotations: {" + annotations + "}}}")
}

func deployer(tool kube.Tool, spec string) *Deployment {
	d := newDeployment(&Object{Object: parse("{kind: Deployer, spec: {" + spec + "}}")}, tool)
	d.Prunes = true
	return d
}

func flux(spec string) *Deployment    { return deployer(kube.Flux, spec) }
func argo(spec string) *Deployment    { return deployer(kube.ArgoCD, spec) }
func release(spec string) *Deployment { return deployer(kube.FluxHelm, spec) }

func argoWith(options string) *Deployment {
	return argo("syncPolicy: {syncOptions: [" + options + "]}")
}

func set(policy string) *Deployment {
	d := argo("syncPolicy: {" + policy + "}")
	d.Set = &ApplicationSet{}
	return d
}

func withoutPruning(d *Deployment) *Deployment {
	d.Prunes = false
	return d
}

// application is made by a parent, which may be nil.
func application(parent *Deployment, finalizers string) *Deployment {
	o := parse("{kind: Application, metadata: {finalizers: [" + finalizers + "]}, spec: {}}")
	return newDeployment(&Object{Object: o, By: parent}, kube.ArgoCD)
}

const (
	aCRD       = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a}}"
	aNamespace = "{apiVersion: v1, kind: Namespace, metadata: {name: a}}"
	helmHook   = "helm.sh/hook: pre-install"
	helmKeeps  = "helm.sh/resource-policy: keep"
)

func TestHowAnObjectIsUpdated(t *testing.T) {
	unknown := &Deployment{}
	for name, c := range map[string]struct {
		by       *Deployment
		old, now string
		want     Update
	}{
		"plain":                            {flux(""), "", "", Patched},
		"Flux is told to force":            {flux("force: true"), "", "", Forced},
		"the old object is forced":         {flux(""), "flux/force: enabled", "", Forced},
		"the new object is forced":         {flux(""), "", "flux/force: Enabled", Forced},
		"it is not reconciled":             {flux("force: true"), "", "flux/reconcile: disabled", Skipped},
		"it is ignored":                    {flux(""), "flux/ssa: Ignore", "", Skipped},
		"it is only created":               {flux(""), "", "flux/ssa: IfNotPresent", Skipped},
		"Flux knows no hooks":              {flux(""), "", helmHook + ", argo/hook: Skip", Patched},
		"Flux knows no sync options":       {flux(""), "", "argo/sync-options: Force=true", Patched},
		"Argo CD knows no marks of Flux's": {argo(""), "", "flux/force: enabled, flux/ssa: Ignore", Patched},
		"Argo CD skips it":                 {argo(""), "", "argo/hook: Skip", Skipped},
		"a hook of Argo CD's":              {argo(""), "", "argo/hook: PreSync", Recreated},
		"a hook of Helm's":                 {release(""), "", helmHook, Recreated},
		"Helm knows no hooks of Argo CD's": {release(""), "", "argo/hook: PreSync", Patched},
		"Argo CD is told to force":         {argoWith("Force=true"), "", "", Forced},
		"it only replaces":                 {argoWith("Replace=true"), "", "", Patched},
		"it forces and replaces":           {argo(""), "argo/sync-options: 'Force=true, Replace=true'", "", Recreated},
		"server-side apply is not forced": {argoWith("Force=true"), "", "argo/sync-options: ServerSideApply=true",
			Patched},
		"any tool may be Flux":    {unknown, "", "flux/force: enabled", Forced},
		"any tool may be Argo CD": {unknown, "", "argo/sync-options: Force=true", Forced},
	} {
		if got := c.by.UpdateOf(annotated(c.old), annotated(c.now)); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
	for _, text := range []string{aCRD, aNamespace} {
		if o := parse(text); argoWith("Force=true, Replace=true").UpdateOf(o, o) != Patched ||
			argoWith("Force=true").UpdateOf(o, o) != Forced {
			t.Errorf("Argo CD may force %s, but never replaces it", text)
		}
	}
}

func TestWhatIsPruned(t *testing.T) {
	for name, c := range map[string]struct {
		by   *Deployment
		old  string
		want bool
	}{
		"Flux":                           {flux(""), helmKeeps, true},
		"Flux does not prune":            {withoutPruning(flux("")), "", false},
		"Flux keeps it":                  {flux(""), "flux/prune: disabled", false},
		"Flux does not reconcile it":     {flux(""), "flux/reconcile: disabled", false},
		"Flux ignores it":                {flux(""), "flux/ssa: Ignore", false},
		"Argo CD":                        {argo(""), "argo/sync-options: Delete=false", true},
		"Argo CD does not prune":         {withoutPruning(argo("")), "", false},
		"Argo CD keeps it":               {argo(""), "argo/sync-options: Prune=false", false},
		"Argo CD asks first":             {argoWith("Prune=confirm"), "", false},
		"the object's option wins":       {argoWith("Prune=false"), "argo/sync-options: Prune=true", true},
		"a hook":                         {argo(""), "argo/hook: PreSync", false},
		"a set":                          {set("applicationsSync: sync"), "argo/sync-options: Prune=false", true},
		"a set that only creates":        {set("applicationsSync: create-only"), "", false},
		"a set that creates and updates": {set("applicationsSync: create-update"), "", false},
		"Helm":                           {release(""), "", true},
		"Helm keeps it":                  {release(""), helmKeeps, false},
		"no known tool":                  {&Deployment{}, "", false},
	} {
		if got := c.by.WouldPrune(annotated(c.old)); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
	if argo("").WouldPruneAll() {
		t.Error("Argo CD empties an Application only if it is allowed to")
	}
	for i, d := range []*Deployment{flux(""), set(""), argo("syncPolicy: {automated: {allowEmpty: true}}")} {
		if !d.WouldPruneAll() {
			t.Errorf("deployment %d keeps its last objects", i)
		}
	}
}

func TestWhatGoesWithItsDeployer(t *testing.T) {
	const finalizer = "resources-finalizer.argocd.argoproj.io/background"
	instance := flux("")
	instance.Owner.Object = parse("{apiVersion: fluxcd.controlplane.io/v1, kind: FluxInstance, " +
		"spec: {sync: {path: a}}}")
	for name, c := range map[string]struct {
		by   *Deployment
		old  string
		want bool
	}{
		"no deployer":                    {&Deployment{Prunes: true}, "", false},
		"Flux":                           {flux(""), helmKeeps, true},
		"Flux is suspended":              {flux("suspend: true"), "", false},
		"Flux does not prune":            {withoutPruning(flux("")), "", false},
		"Flux mirrors that":              {withoutPruning(flux("deletionPolicy: MirrorPrune")), "", false},
		"Flux deletes all the same":      {withoutPruning(flux("deletionPolicy: Delete")), "", true},
		"Flux orphans":                   {flux("deletionPolicy: Orphan"), "", false},
		"Flux keeps it":                  {flux(""), "flux/prune: disabled", false},
		"Flux keeps it under any policy": {flux("deletionPolicy: Delete"), "flux/prune: disabled", false},
		"Flux itself is uninstalled":     {instance, "", false},
		"Helm":                           {release(""), "flux/prune: disabled", true},
		"Helm keeps it":                  {release(""), helmKeeps, false},
		"a hook":                         {release(""), helmHook, false},
		"a set":                          {set(""), "", true},
		"no finalizer":                   {application(nil, "other"), "", false},
		"a finalizer":                    {application(nil, finalizer), "argo/sync-options: Prune=false", true},
		"Argo CD keeps it":               {application(nil, finalizer), "argo/sync-options: Delete=false", false},
		"Argo CD heeds Helm's mark":      {application(nil, finalizer), helmKeeps, false},
		"a set adds the finalizer":       {application(set(""), ""), "", true},
		"a set leaves other finalizers":  {application(set(""), "other"), "", false},
		"a set preserves":                {application(set("preserveResourcesOnDeletion: true"), ""), "", false},
		"an Application adds none":       {application(argo(""), ""), "", false},
	} {
		if got := c.by.DeletesWithOwner(annotated(c.old)); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
	if application(nil, finalizer).DeletesWithOwner(parse(aCRD)) {
		t.Error("Argo CD deletes no CRD with its Application")
	}
}

func TestTheMarkThatIsAdvisedKeepsTheObject(t *testing.T) {
	const finalizer = "resources-finalizer.argocd.argoproj.io"
	pruning := application(nil, finalizer)
	pruning.Prunes = true
	for _, d := range []*Deployment{flux(""), release(""), pruning} {
		if d.WouldPrune(annotated(d.KeepMark(true))) || d.DeletesWithOwner(annotated(d.KeepMark(false))) {
			t.Errorf("%s does not heed %s and %s", d.Tool, d.KeepMark(true), d.KeepMark(false))
		}
	}
}

func TestFieldsThatAreLeftAlone(t *testing.T) {
	const differences = `ignoreDifferences: [{kind: Service, name: 'w.*', jsonPointers: [/spec/type],
		jqPathExpressions: ['.spec.ports[] | select(.port == 1)', 'select(.a)']},
		{kind: Secret, jsonPointers: [/data]}, {name: other, jsonPointers: [/spec]}]`
	for _, c := range []struct {
		by   *Deployment
		want []string
	}{
		{argo(differences), nil},
		{argo(differences + ", syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]}"),
			[]string{"/spec/type", "/spec/ports"}},
		{flux("ignore: [{paths: [/a]}, {paths: [/b], target: {kind: Service}}, {paths: [/c], target: {name: db}}]"),
			[]string{"/a", "/b"}},
	} {
		if got := c.by.LeavesAlone(annotated("")); !slices.Equal(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestAnUpgradeAppliesAChartsCRDsOnlyIfItIsToldTo(t *testing.T) {
	for d, want := range map[*Deployment]bool{
		argo(""): true, release("upgrade: {crds: CreateReplace}"): true, release("upgrade: {crds: Create}"): false,
	} {
		if d.UpdatesCRDsFolder() != want {
			t.Errorf("%s: want %t", d.Owner.Document().Text, want)
		}
	}
}

func TestAReleaseOfAnotherNameReplacesTheOld(t *testing.T) {
	named := func(tool kube.Tool, name string) *Deployment {
		d := deployer(tool, "")
		d.release = name
		return d
	}
	for _, c := range []struct {
		tool     kube.Tool
		old, now string
		want     bool
	}{
		{kube.FluxHelm, "a", "b", true}, {kube.FluxHelm, "a", "a", false}, {kube.ArgoCD, "a", "b", false},
		{kube.FluxHelm, "${NAME}", "b", false}, {kube.FluxHelm, "a", "${NAME}", false},
	} {
		if got := named(c.tool, c.now).Replaces(named(c.tool, c.old)); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}
