// Package memory owns the allocation of large arrays.
package memory

import "unsafe"

// Allocate returns an empty slice with room for n elements. For a large one it
// asks for huge pages, since page faults are otherwise a third of a large document's cost.
func Allocate[T any](n int) []T {
	const large = 8 << 20
	s := make([]T, 0, n)
	if size := n * int(unsafe.Sizeof(*new(T))); size >= large {
		adviseHugePages(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), size))
	}
	return s
}
