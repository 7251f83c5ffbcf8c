package main

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// progress draws a bar on a terminal. The total grows as the listing goes on.
type progress struct {
	listed, done, failed atomic.Int64
}

// show keeps the bar current until stop is called.
func (p *progress) show(console *console) (stop func()) {
	var drawing sync.WaitGroup
	stopped := make(chan struct{})
	drawing.Go(func() {
		ticker := time.NewTicker(100 * time.Millisecond)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				console.setStatus(p.String())
			case <-stopped:
				console.setStatus("")
				return
			}
		}
	})
	return func() {
		close(stopped)
		drawing.Wait()
	}
}

func (p *progress) String() string {
	const width = 30
	done, failed := p.done.Load(), p.failed.Load()
	total := max(p.listed.Load(), done)
	filled := int(width * done / max(total, 1))
	line := fmt.Sprintf("[%s%s] %d of %d records", strings.Repeat("#", filled), strings.Repeat(".", width-filled), done, total)
	if failed > 0 {
		line += fmt.Sprintf(", %d failed", failed)
	}
	return line
}
