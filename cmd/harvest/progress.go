package main

import (
	"fmt"
	"strings"
	"sync"
	"time"
)

// progress is how far one source has come. Its total grows as the listing goes on.
type progress struct {
	source string

	mu                   sync.Mutex
	listed, done, failed int
	// When the listing ended, and what was done by then. The pace since tells the
	// time left, as unchanged records pass much faster than the rest.
	listedAt   time.Time
	doneByThen int
}

func (p *progress) update(change func(*progress)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change(p)
}

func (p *progress) endListing(records int) {
	p.update(func(p *progress) { p.listed, p.listedAt, p.doneByThen = records, time.Now(), p.done })
}

// line draws the bar, unless the source is finished.
func (p *progress) line(now time.Time) (line string, unfinished bool) {
	const width = 16
	p.mu.Lock()
	defer p.mu.Unlock()
	total := max(p.listed, p.done)
	filled := width * p.done / max(total, 1)
	line = fmt.Sprintf("[%s%s] %d of %d", strings.Repeat("#", filled), strings.Repeat(".", width-filled), p.done, total)
	if p.failed > 0 {
		line += fmt.Sprintf(", %d failed", p.failed)
	}
	if p.listedAt.IsZero() {
		line += " so far"
	} else if since := p.done - p.doneByThen; since > 0 {
		left := now.Sub(p.listedAt) / time.Duration(since) * time.Duration(total-p.done)
		line += fmt.Sprintf(", %v left", left.Round(time.Second))
	}
	// The name goes last, where a narrow terminal cuts the line.
	return line + ": " + printable(p.source), p.listedAt.IsZero() || p.done < total
}

// progressLine shows the first source that is not finished, and counts the others.
func progressLine(sources []*progress, now time.Time) (first string) {
	more := 0
	for _, p := range sources {
		if line, unfinished := p.line(now); unfinished && first == "" {
			first = line
		} else if unfinished {
			more++
		}
	}
	if more > 0 {
		first += fmt.Sprintf(" (and %d more)", more)
	}
	return first
}

// showProgress keeps a bar on the terminal current until stop is called.
func showProgress(console *console, sources []*progress) (stop func()) {
	var drawing sync.WaitGroup
	stopped := make(chan struct{})
	drawing.Go(func() {
		ticker := time.NewTicker(100 * time.Millisecond)
		defer ticker.Stop()
		for {
			select {
			case now := <-ticker.C:
				console.setStatus(progressLine(sources, now))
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
