package folder

import (
	"cmp"
	"fmt"
	"io"
	"slices"
)

// refuseDecrypting keeps out the plain text of an object that the folder holds encrypted, since it would
// get committed. It compares objects and not files, because an object can move to another file.
func (p *plan) refuseDecrypting() error {
	before, err := p.outgoingContents()
	if len(before) == 0 {
		return err
	}
	after, err := p.incomingContents()
	if err != nil {
		return err
	}
	// An encrypted object that goes while a plain one comes may be the same under a new name.
	gone := newLostCiphertext(surplus(before, after))
	for _, c := range surplus(after, before) {
		if file := gone.fileFor(c); file != "" && !c.isEncrypted {
			return fmt.Errorf("%s is encrypted with SOPS, and would give way to plain text; "+
				"use --force, and encrypt %s afterwards", p.shown(file), p.shown(c.file))
		}
	}
	return nil
}

// outgoingContents reads the files that are replaced, pruned or stale. It returns nothing if none is encrypted.
func (p *plan) outgoingContents() (contents []content, err error) {
	names := slices.Concat(p.Replaced, p.Removed)
	for _, file := range p.stale {
		names = append(names, file.name)
	}
	isEncrypted := func(name string) bool {
		text, err := p.root.ReadFile(name)
		return err != nil || mayBeEncrypted(text)
	}
	if len(p.writes) == 0 || !slices.ContainsFunc(names, isEncrypted) {
		return nil, nil
	}
	for _, name := range names {
		text, err := p.root.ReadFile(name)
		if err != nil {
			return nil, p.failed("read", name, err)
		}
		contents = append(contents, contentsOf(name, text)...)
	}
	return contents, nil
}

func (p *plan) incomingContents() (contents []content, err error) {
	for _, w := range p.writes {
		text, err := io.ReadAll(w.content())
		if err != nil {
			return nil, p.failed("write", w.Name, err)
		}
		contents = append(contents, contentsOf(w.Name, text)...)
	}
	return contents, nil
}

// surplus returns those of the contents that have no counterpart among the others: one with the
// same key that is as encrypted, or as plain.
func surplus(contents, others []content) (unmatched []content) {
	type version struct {
		key         string
		isEncrypted bool
	}
	counts := map[version]int{}
	for _, c := range others {
		counts[version{c.key, c.isEncrypted}]++
	}
	for _, c := range contents {
		v := version{c.key, c.isEncrypted}
		counts[v]--
		if counts[v] < 0 {
			unmatched = append(unmatched, c)
		}
	}
	return unmatched
}

// lostCiphertext finds the file of an encrypted object that goes, by what a plain one may have in common with it.
type lostCiphertext struct {
	byKey, byKind    map[string]string
	byFields, byFile map[string]string // only of those whose kind is unknown
	anyFile          string
}

func newLostCiphertext(contents []content) lostCiphertext {
	l := lostCiphertext{
		byKey: map[string]string{}, byKind: map[string]string{},
		byFields: map[string]string{}, byFile: map[string]string{},
	}
	for _, c := range contents {
		if !c.isEncrypted {
			continue
		}
		l.anyFile = c.file
		l.byKey[c.key] = c.file
		if c.kind != "" {
			l.byKind[c.kind] = c.file
		} else {
			l.byFields[c.fields] = c.file
			l.byFile[c.file] = c.file
		}
	}
	return l
}

// fileFor returns the file that may hold a plain object in encrypted form, or "".
func (l lostCiphertext) fileFor(plain content) string {
	file := cmp.Or(l.byKey[plain.key], l.byFile[plain.file], l.byKind[plain.kind], l.byFields[plain.fields])
	if file == "" && plain.isSecret {
		return l.anyFile
	}
	return file
}
