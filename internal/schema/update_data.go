package schema

// sameDataIfImmutable is for a ConfigMap or a Secret.
func sameDataIfImmutable(object change) {
	mark := object.field("immutable")
	if mark.old.value() != "true" {
		return
	}
	mark.forbidChanges()
	data := object.field("data")
	if !data.isInBoth() || data.isUnknown() || object.field("stringData").isUnknown() {
		return
	}
	// The server moves stringData into data. Apply does not know of those keys there, so it never removes one.
	for key, value := range object.old.get("stringData").entries() {
		data.old.fields[key] = value
		if data.new.fields[key] == nil {
			data.new.fields[key] = value
		}
	}
	if object.isExport && object.kind == "Secret" { // an export does not show which keys came from stringData
		for key := range data.old.fields {
			if data.new.fields[key] == nil && object.new.get("stringData", key) == nil {
				data.allow(key)
			}
		}
	}
	texts := object.field("stringData")
	for _, key := range texts.keys() {
		if text := texts.field(key); text.new != nil {
			text.old = data.old.get(key)
			text.forbidChanges()
			data.allow(key)
		}
	}
	data.forbidChanges()
	object.field("binaryData").forbidChanges()
}
