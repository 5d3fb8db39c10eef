package folder

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"yamlsplit/internal/kube"
)

// refuseDecrypting keeps out the plain text of an object that the folder holds encrypted, since it would
// get committed. It compares objects and not files, because an object can move to another file.
func (p *plan) refuseDecrypting(files []File) error {
	if len(p.writes) == 0 {
		return nil
	}
	before, err := p.existingContents(files)
	if len(before) == 0 {
		return err
	}
	after, err := p.incomingContents()
	if err != nil {
		return err
	}
	// An encrypted object that the input lacks may be a new plain one under another name.
	gone := newLostCiphertext(surplus(before, after))
	for _, c := range surplus(after, before) {
		if file := gone.fileFor(c); file != "" && !c.isEncrypted {
			return p.wouldDecrypt(file, c)
		}
	}
	// That an object is there as plain text already is no reason to write it again.
	for _, c := range after {
		if file := gone.byKey[c.key]; file != "" && c.isObject && !c.isEncrypted {
			return p.wouldDecrypt(file, c)
		}
	}
	return nil
}

func (p *plan) wouldDecrypt(encryptedFile string, plain content) error {
	return fmt.Errorf("%s is encrypted with SOPS, and may hold an object that would be written as plain text; "+
		"use --force, and encrypt %s afterwards", p.shown(encryptedFile), p.shown(plain.file))
}

// existingContents returns what the input is compared with: all that is in split's own files, unless they stay
// the same, and the encrypted objects of every other file. It returns nothing if no file is encrypted.
func (p *plan) existingContents(files []File) (contents []content, err error) {
	outgoing := slices.Concat(p.Replaced, p.Removed)
	for _, file := range p.stale {
		outgoing = append(outgoing, file.name)
	}
	isAccountedFor := map[string]bool{}
	for _, f := range files {
		isAccountedFor[f.Name] = true
	}
	for _, name := range outgoing {
		isAccountedFor[name] = true
	}
	contents, err = p.encryptedElsewhere(isAccountedFor)
	if err != nil {
		return nil, err
	}
	if len(contents) == 0 && !slices.ContainsFunc(outgoing, p.mayHoldCiphertext) {
		return nil, nil
	}
	for _, name := range outgoing {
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
	// foreign are those in other people's files. They are often unrelated, so their names must be alike too.
	foreign []content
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
		l.byKey[c.key] = c.file
		if c.isForeign && c.name != "" {
			l.foreign = append(l.foreign, c)
			continue
		}
		l.anyFile = c.file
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
	for _, c := range l.foreign { // a generator's hash may have changed, or a namespace been added
		a, b := kube.WithoutHash(c.name), kube.WithoutHash(plain.name)
		if c.kind == plain.kind && (a == b || strings.HasPrefix(a, b+"-") || strings.HasPrefix(b, a+"-")) {
			return cmp.Or(file, c.file)
		}
	}
	if file == "" && plain.isSecret {
		return l.anyFile
	}
	return file
}
