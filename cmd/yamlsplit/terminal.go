package main

import (
	"os"

	"github.com/mattn/go-isatty"

	"yamlsplit/internal/output/report"
)

func isTerminal(f *os.File) bool {
	return isatty.IsTerminal(f.Fd()) || isatty.IsCygwinTerminal(f.Fd())
}

func isPipe(f *os.File) bool {
	info, err := f.Stat()
	return err == nil && info.Mode()&os.ModeNamedPipe != 0
}

func style(f *os.File) report.Style {
	isWanted := os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return report.Style{Colour: isTerminal(f) && isWanted && takesColour(f)}
}
