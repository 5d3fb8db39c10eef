package terraform

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
	"time"

	"yamlsplit/internal/schema"
)

//go:embed defaults.yaml
var defaultsTable string

// defaultRules returns the rules of defaults.yaml, by type name.
var defaultRules = sync.OnceValue(func() map[string]*value { return parseValue(defaultsTable).byKey() })

// filler writes the server's defaults into one object.
//
// When kubernetes_manifest updates an object, it takes each field that the
// manifest lacks from the old object, by its position. A default that is not
// written out would so stay when its port changes, or move to another item.
type filler struct {
	added int // bytes
}

// isFull reports whether the object has outgrown what a server takes. The filler then adds no more.
func (f *filler) isFull() bool { return f.added > maxObjectSize }

// fill completes a value of a built-in type.
func (f *filler) fill(v *value, t *schema.Type) {
	switch {
	case f.isFull():
	case t.Shape == schema.Struct && v.isMapping():
		for _, rule := range defaultRules()[t.Name].all() {
			f.follow(rule, v)
		}
		deriveDefaults(v, t.Name)
		for _, child := range v.children {
			if field, known := t.Fields[child.key]; known {
				f.fill(child, field.Type)
			}
		}
	case t.Shape == schema.List, t.Shape == schema.Map:
		for _, child := range v.children {
			f.fill(child, t.Elem)
		}
	case t.Shape == schema.Time:
		v.text = storedTime(v.key, v.text)
	}
}

func (f *filler) follow(rule, v *value) {
	for _, condition := range rule.get("when").all() {
		actual := v.textAt(condition.key)
		if !slices.ContainsFunc(condition.children, func(choice *value) bool { return choice.text == actual }) {
			return
		}
	}
	if needed := rule.textAt("has"); needed != "" && v.get(needed) == nil {
		return
	}
	f.merge(v, rule.get("set").all())
	for _, pair := range rule.get("copy").all() {
		if from := v.get(pair.text); from != nil {
			renamed := *from
			renamed.key = pair.key
			f.merge(v, []*value{&renamed})
		}
	}
}

// merge adds to a mapping the fields that it lacks, at any depth.
func (f *filler) merge(v *value, fields []*value) {
	if len(fields) == 0 {
		return
	}
	present := v.byKey()
	for _, field := range fields {
		switch old := present[field.key]; {
		case old == nil:
			f.add(v, field.key, field)
		case old.isMapping() && field.isMapping():
			f.merge(old, field.children)
		}
	}
}

func (f *filler) add(v *value, key string, field *value) {
	if !f.isFull() {
		f.added += len(key) + field.size()
		v.add(key, field.clone())
	}
}

// deriveDefaults adds the defaults that the table cannot express.
func deriveDefaults(v *value, typeName string) {
	switch typeName {
	case "core.v1.Container":
		v.ensure("imagePullPolicy", stringValue(pullPolicy(v.textAt("image"))))
	case "core.v1.ImageVolumeSource":
		v.ensure("pullPolicy", stringValue(pullPolicy(v.textAt("reference"))))
	case "core.v1.Volume":
		if len(v.children) == 1 { // its name
			v.ensure("emptyDir", emptyMapping())
		}
	case "core.v1.PodSpec":
		// The server keeps the old field as a copy of the new one.
		if old := v.get("serviceAccount"); old != nil {
			v.ensure("serviceAccountName", old.clone())
			v.remove("serviceAccount")
		}
		if name := v.get("serviceAccountName"); name != nil {
			v.add("serviceAccount", name.clone())
		}
	case "core.v1.ServiceSpec":
		if v.textAt("sessionAffinity") != "ClientIP" {
			v.remove("sessionAffinityConfig")
		}
	}
}

// pullPolicy is Always for the tag "latest", which an image with neither tag nor digest has too.
func pullPolicy(image string) string {
	name, _, hasDigest := strings.Cut(image, "@")
	_, tag, hasTag := strings.Cut(name[strings.LastIndex(name, "/")+1:], ":")
	repository := strings.TrimSuffix(name, ":"+tag)
	if host, path, ok := strings.Cut(repository, "/"); ok && strings.ContainsAny(host, ".:") {
		repository = path
	}
	// The server finds no tag in a name that it cannot parse, such as a placeholder in capitals.
	isValid := repository != "" && strings.Trim(repository, "abcdefghijklmnopqrstuvwxyz0123456789._-/") == ""
	if isValid && (tag == "latest" || !hasTag && !hasDigest) {
		return "Always"
	}
	return "IfNotPresent"
}

// microTimes are the fields that the server stores to the microsecond.
var microTimes = []string{"acquireTime", "renewTime", "pingTime", "eventTime", "lastObservedTime"}

// storedTime returns a time as the server writes it. Other text is left for the server to refuse.
func storedTime(field, text string) string {
	moment, err := time.Parse(time.RFC3339, text)
	switch {
	case err != nil:
		return text
	case slices.Contains(microTimes, field):
		return moment.UTC().Format("2006-01-02T15:04:05.000000Z07:00")
	}
	return moment.UTC().Format(time.RFC3339)
}
