package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"yamlsplit/internal/check"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/repo"
)

func describeChecked(result check.Result) string {
	counts := []string{problem.Count(result.Documents, "document")}
	if result.Builds > 0 {
		counts = append(counts, problem.Count(result.Builds, "build"))
	}
	if result.Renderings > 0 {
		counts = append(counts, problem.Count(result.Renderings, "rendered chart"))
	}
	last := len(counts) - 1
	if last == 0 {
		return counts[0]
	}
	return strings.Join(counts[:last], ", ") + " and " + counts[last]
}

// describeNotChecked returns the lines with which every format ends. With inFull, they name each thing that they count.
func describeNotChecked(result check.Result, inFull bool) []string {
	return slices.Concat(describeNoSchema(result.NoSchema, inFull), describeBuilds(result),
		describeCharts(result, inFull), describeSkipped(result.Skipped, inFull))
}

func describeNoSchema(counts map[check.Kind]int, inFull bool) (lines []string) {
	total := 0
	for kind, count := range counts {
		total += count
		if inFull {
			lines = append(lines, fmt.Sprintf("no schema for %s of %s (%s)",
				problem.Quote(kind.Name), problem.Quote(kind.APIVersion), problem.Count(count, "object")))
		}
	}
	if total == 0 {
		return nil
	}
	slices.Sort(lines)
	return append(lines, "the fields of "+problem.Count(total, "object")+
		" were not checked, for want of a schema; --schema-location adds schemas")
}

// describeBuilds returns the lines that account for what builds and variables kept from being checked.
func describeBuilds(result check.Result) (lines []string) {
	for _, lack := range slices.Sorted(maps.Keys(result.PartialBuilds)) {
		lines = append(lines, "checked "+problem.Count(result.PartialBuilds[lack], "build")+" without "+lack+
			"; no flag covers that, so pipe kustomize build into check")
	}
	if result.UnknownValues > 0 {
		lines = append(lines, "a variable kept a value from being checked in "+
			problem.Count(result.UnknownValues, "object"))
	}
	return lines
}

// describeCharts returns the lines that account for the charts, or the parts of them, that were not checked.
func describeCharts(result check.Result, inFull bool) (lines []string) {
	const mostNamed = 5
	if result.ChartsLeftOut > 0 {
		lines = append(lines, "the templates of "+problem.Count(result.ChartsLeftOut, "chart")+
			" were not checked; --helm renders them")
	}
	charts := map[string]bool{}
	for _, gap := range result.NotRendered {
		if inFull || !charts[gap.Folder] && len(charts) < mostNamed {
			lines = append(lines, gap.Release+" was not rendered: "+gap.Reason)
		}
		charts[gap.Folder] = true
	}
	if len(charts) > 0 {
		total := "the templates of " + problem.Count(len(charts), "chart") + " were not checked in full"
		if len(lines) < len(result.NotRendered) {
			total += "; --show-skipped gives every reason"
		}
		lines = append(lines, total)
	}
	for _, chart := range slices.Sorted(maps.Keys(result.SchemasSkipped)) {
		lines = append(lines, "the values of "+chart+" were not checked against values.schema.json, "+
			"since Helm would download a part of it")
	}
	return lines
}

// describeSkipped returns the lines that account for what check left out.
func describeSkipped(skipped []repo.Skipped, inFull bool) (lines []string) {
	var files, folders int
	for _, s := range skipped {
		what := s.Path
		if s.Files == repo.Uncounted {
			folders++
		} else {
			files += s.Files
		}
		if s.Files > 1 {
			what += " (" + problem.Count(s.Files, "file") + ")"
		}
		if inFull {
			lines = append(lines, fmt.Sprintf("skipped %s: %s", what, s.Reason))
		}
	}
	var counts []string
	if files > 0 {
		counts = append(counts, problem.Count(files, "file"))
	}
	if folders > 0 {
		counts = append(counts, problem.Count(folders, "folder")+" that git ignores")
	}
	if len(counts) > 0 {
		total := "skipped " + strings.Join(counts, ", and ")
		if !inFull {
			total += "; --show-skipped says why"
		}
		lines = append(lines, total)
	}
	return lines
}
