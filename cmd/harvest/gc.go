package main

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// tuneGC lets the heap grow by 32 MiB or by a fifth between collections,
// whichever is more. Go's default of doubling would collect a small heap every
// few records, and let the index of a million records, which is cheap to scan,
// take twice its size.
//
// Past 1.25 GiB it grows by a tenth, since Go's runtime leaves little more than
// 2 GiB of a 4 GiB address space to the heap.
func tuneGC() {
	const headroom, smallestHeap = 32 << 20, 4 << 20
	const softLimit = 1280 << 20
	hasOwnLimit := os.Getenv("GOMEMLIMIT") != ""
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for current, limit := 0, int64(0); ; time.Sleep(100 * time.Millisecond) {
		metrics.Read(live)
		size := int64(live[0].Value.Uint64())
		if wanted := max(softLimit, size+size/10+2*headroom); wanted != limit && !hasOwnLimit {
			debug.SetMemoryLimit(wanted)
			limit = wanted
		}
		// The cap bounds the overshoot if the heap leaps between two readings.
		percent := int(min(max(100*headroom/max(live[0].Value.Uint64(), smallestHeap), 20), 400))
		if percent != current {
			debug.SetGCPercent(percent)
			current = percent
		}
	}
}
