// Package memory owns the allocation of large buffers, and the collector's pace.
package memory

import (
	"runtime"
	"runtime/debug"
	"sync"
)

const large = 8 << 20

// Move replaces a buffer by a copy that has room for size bytes. For a large one it asks for
// huge pages, since page faults are otherwise a third of a large document's cost.
func Move(buffer *[]byte, size int) {
	moved := make([]byte, 0, size)
	if size >= large {
		adviseHugePages(moved[:size])
	}
	*buffer = append(moved, *buffer...)
	if len(*buffer) >= large {
		debug.FreeOSMemory() // or every earlier copy would count towards the peak
	}
}

// CollectSooner is for the time in which a buffer of this size is live. The collector would
// otherwise let as much garbage again pile up. The function that it returns undoes it.
func CollectSooner(size int) (undo func()) {
	if size < 4*large {
		return func() {}
	}
	usual := debug.SetGCPercent(10)
	return func() { debug.SetGCPercent(usual) }
}

var (
	expected, grown sync.Once
	// ballast is never touched, so it takes no memory. The collector counts it all the same, and waits longer.
	ballast, moreBallast []byte //nolint:unused // they need only exist
)

// ExpectLongInput slows the collector down. So little of a stream is live that it would run every few megabytes.
func ExpectLongInput() {
	expected.Do(func() { ballast = make([]byte, large) })
}

// ExpectGrowth is for a run that keeps something of each document of an input, and so has a heap of about three times
// its size. Page faults and collections would take a tenth of the time.
func ExpectGrowth(inputSize int64) {
	if inputSize < 2*large {
		return
	}
	grown.Do(func() {
		ExpectLongInput() // first, or its ballast would take some of the advised addresses
		moreBallast = make([]byte, 2*large)
		// The advice stays with the addresses, which the heap uses next once they are free again.
		adviseHugePages(make([]byte, 3*min(inputSize, 4*large)))
		runtime.GC()
	})
}
