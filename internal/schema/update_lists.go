package schema

import "maps"

// onlyAddedItems lets a list grow at its end.
func onlyAddedItems(list change) {
	if len(list.new.list()) < len(list.old.list()) {
		list.forbidChanges()
		return
	}
	for _, item := range list.items() {
		item.forbidChanges()
	}
}

// sameSet lets a list of strings change only its order.
func sameSet(list change) {
	if !list.isUnknown() && !maps.Equal(textsOf(list.old), textsOf(list.new)) {
		list.refuse("cannot be changed")
	}
}

func textsOf(list *stored) map[string]bool {
	set := map[string]bool{}
	for _, item := range list.list() {
		set[item.text] = true
	}
	return set
}
