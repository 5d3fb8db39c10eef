//go:build !windows

package main

import "os"

func takesColour(*os.File) bool { return true }
