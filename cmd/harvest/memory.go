package main

import (
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// paceCollector lets the heap grow by 32 MiB or by half between collections,
// whichever is more. Go's own rule of doubling suits neither end: a live heap of
// a few records is collected every few records, and the index of a million,
// which costs nothing to scan, takes twice its size.
func paceCollector() {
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
