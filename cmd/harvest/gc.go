package main

import (
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// tuneGC lets the heap grow by 32 MiB or by half between collections,
// whichever is more. Go's default of doubling would collect a small heap every
// few records, and let the index of a million records, which is cheap to scan,
// take twice its size.
func tuneGC() {
	const headroom, smallestHeap = 32 << 20, 4 << 20
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for current := 0; ; time.Sleep(100 * time.Millisecond) {
		metrics.Read(live)
		// The cap bounds the overshoot if the heap leaps between two readings.
		percent := int(min(max(100*headroom/max(live[0].Value.Uint64(), smallestHeap), 50), 400))
		if percent != current {
			debug.SetGCPercent(percent)
			current = percent
		}
	}
}
