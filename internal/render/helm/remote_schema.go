package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"path"
	"path/filepath"
	"slices"

	"yamlsplit/internal/pattern"
)

const valuesSchema = "values.schema.json"

// mostNested bounds subcharts within subcharts.
const mostNested = 10

// hasRemoteSchema reports whether Helm might download something to validate the values of a chart or its subcharts.
func (c *contents) hasRemoteSchema() bool {
	if c.refersOut == nil {
		c.refersOut = new(slices.ContainsFunc(c.files, copiedFile.refersOut))
	}
	return *c.refersOut
}

func (f copiedFile) refersOut() bool {
	isArchive := path.Ext(f.name) == ".tgz" && path.Base(path.Dir(f.name)) == "charts"
	if !isArchive && path.Base(f.name) != valuesSchema {
		return false
	}
	text, err := f.read()
	if isArchive {
		return err != nil || archiveRefersOut(bytes.NewReader(text), 1)
	}
	return err != nil || refersOut(text)
}

// archiveRefersOut leaves a broken archive for Helm to refuse.
func archiveRefersOut(r io.Reader, depth int) bool {
	unzipped, err := gzip.NewReader(r)
	if err != nil {
		return false
	}
	for archive := tar.NewReader(io.LimitReader(unzipped, largestOutput)); depth <= mostNested; {
		header, err := archive.Next()
		if err != nil {
			return false
		}
		if path.Ext(header.Name) == ".tgz" && archiveRefersOut(archive, depth+1) {
			return true
		}
		if path.Base(filepath.ToSlash(header.Name)) == valuesSchema {
			if text, _ := io.ReadAll(archive); refersOut(text) {
				return true
			}
		}
	}
	return true
}

// knownDraft matches the schemas of JSON Schema itself, which Helm has built in.
var knownDraft = pattern.Lazy(`^https?://json-schema\.org/(draft-0[467]/|draft/(2019-09|2020-12)/)?schema#?$`)

// refersOut reports whether a JSON Schema names another document.
func refersOut(text []byte) bool {
	var previous string
	for tokens := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(text, []byte("\uFEFF")))); ; {
		tokens.UseNumber()
		token, err := tokens.Token()
		if err != nil {
			return false
		}
		word, _ := token.(string)
		switch previous {
		case "$ref", "$dynamicRef", "$recursiveRef", "$schema":
			if word != "" && word[0] != '#' && !knownDraft().MatchString(word) {
				return true
			}
		}
		previous = word
	}
}
