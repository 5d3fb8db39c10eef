package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"sync"
)

const valuesSchema = "values.schema.json"

// mostNested bounds subcharts within subcharts, which links can make endless.
const mostNested = 10

// hasRemoteSchema reports whether Helm might download something to validate the values of a chart or its subcharts.
func hasRemoteSchema(folder string) bool { return folderRefersOut(folder, 0) }

func folderRefersOut(folder string, depth int) bool {
	text, err := readRegular(filepath.Join(folder, valuesSchema))
	if depth > mostNested || err == nil && refersOut(text) {
		return true
	}
	entries, _ := os.ReadDir(filepath.Join(folder, "charts")) // most charts have none
	for _, entry := range entries {
		inner := filepath.Join(folder, "charts", entry.Name())
		if filepath.Ext(inner) == ".tgz" && !IsChart(inner) {
			if text, err := readRegular(inner); err != nil || archiveRefersOut(bytes.NewReader(text), depth+1) {
				return true
			}
		} else if folderRefersOut(inner, depth+1) {
			return true
		}
	}
	return false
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
var knownDraft = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^https?://json-schema\.org/(draft-0[467]/|draft/(2019-09|2020-12)/)?schema#?$`)
})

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
