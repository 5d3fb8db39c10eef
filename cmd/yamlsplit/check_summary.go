package main

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"yamlsplit/internal/check"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/repo"
)

func describeChecked(result check.Result) string {
	if result.Builds == 0 {
		return problem.Count(result.Documents, "document")
	}
	return problem.Count(result.Documents, "document") + " and " + problem.Count(result.Builds, "build")
}

// describeNotChecked returns the lines with which every format ends. With inFull, they name each thing that they count.
func describeNotChecked(result check.Result, inFull bool) []string {
	return slices.Concat(describeNoSchema(result.NoSchema, inFull), describeBuilds(result),
		describeSkipped(result.Skipped, inFull))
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
		lines = append(lines, "checked "+problem.Count(result.PartialBuilds[lack], "build")+" without "+lack)
	}
	if result.UnknownValues > 0 {
		lines = append(lines, "a variable kept a value from being checked in "+
			problem.Count(result.UnknownValues, "object"))
	}
	return lines
}

// describeSkipped returns the lines that account for what check left out.
func describeSkipped(skipped []repo.Skipped, inFull bool) (lines []string) {
	var files, folders int
	var chart string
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
		if chart == "" {
			chart = s.Chart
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
	if chart != "" {
		lines = append(lines, "to check a chart's templates, render them: helm template "+
			chartArgument(chart)+" | yamlsplit check")
	}
	return lines
}

// chartArgument returns a folder as a shell and Helm need it. Helm takes "a/b" for a chart in the repository "a".
func chartArgument(folder string) string {
	if !filepath.IsAbs(folder) && !strings.HasPrefix(folder, ".") {
		folder = "./" + folder
	}
	folder = filepath.ToSlash(folder)
	if strings.ContainsAny(folder, " \t'\"`$&|;<>()*?[]{}!#~\\") {
		return "'" + strings.ReplaceAll(folder, "'", `'\''`) + "'"
	}
	return folder
}
