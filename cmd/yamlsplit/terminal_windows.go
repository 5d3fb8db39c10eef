package main

import (
	"os"

	"golang.org/x/sys/windows"
)

// takesColour turns on the console's handling of escape sequences.
func takesColour(f *os.File) bool {
	var mode uint32
	console := windows.Handle(f.Fd())
	return windows.GetConsoleMode(console, &mode) != nil || // a terminal such as mintty
		windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
