//go:build !linux

package split

func adviseHugePages([]byte) {}
