package downloader

import (
	"encoding/json"
	"io"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/disk"
	"github.com/harvest/harvest/internal/mirror/state"
)

// A round is one way through a source. Under MaxTime it may take several runs,
// each of which passes over what the earlier ones have done.
type round struct {
	// Since is when it began, in Unix microseconds.
	Since int64 `json:"since"`
	// Setup identifies the filters and the chain. With others, a new round begins.
	Setup digest.Sum `json:"setup"`
	// Parts are those of the listing that are done, in order of their hashes.
	Parts []digest.Sum `json:"parts,omitempty"`
}

// rounds are the unfinished ones of a folder, by source.
type rounds map[digest.Sum]round

const roundsFile = disk.StateDir + "/rounds.json"

func readRounds(dir *disk.Dir) rounds {
	unfinished := rounds{}
	if data, err := dir.ReadFile(roundsFile); err != nil || json.Unmarshal(data, &unfinished) != nil || unfinished == nil {
		return rounds{} // that only costs repeating some work
	}
	return unfinished
}

func (r rounds) save(dir *disk.Dir) error {
	if len(r) == 0 {
		return dir.Remove(roundsFile)
	}
	return dir.WriteFile(roundsFile, func(w io.Writer) error { return json.NewEncoder(w).Encode(r) })
}

// progress follows one run's share of a round. It is the session's collectors.Progress.
type progress struct {
	round
	lastRun  time.Time
	listed   int // records so far
	finished []finishedPart
	resumed  bool // some part was passed over

	mu sync.Mutex
	// firstUndone is the place in the listing of the first record that time ran out for.
	firstUndone int
}

type finishedPart struct {
	part   digest.Sum
	listed int // records up to its end
}

// newProgress goes on with an unfinished round, or begins one.
func newProgress(unfinished round, setup digest.Sum, now time.Time) *progress {
	if unfinished.Since == 0 || unfinished.Setup != setup || unfinished.Since > now.UnixMicro() {
		unfinished = round{Since: now.UnixMicro(), Setup: setup}
	}
	return &progress{round: unfinished, firstUndone: math.MaxInt}
}

func (p *progress) Finish(part string) {
	p.finished = append(p.finished, finishedPart{digest.Strings(part), p.listed})
}

func (p *progress) Finished(part string) bool {
	_, done := slices.BinarySearchFunc(p.Parts, digest.Strings(part), digest.Sum.Compare)
	p.resumed = p.resumed || done
	return done
}

// askedInVain reports whether a record did not come in this round or the last
// run. One that has not been asked for since then gets its usual turn again.
func (p *progress) askedInVain(e *state.Entry) bool {
	return e != nil && e.Listing.IsZero() && e.Asked > e.Checked && e.Asked >= min(p.Since, p.lastRun.UnixMicro())
}

func (p *progress) leaveUndone(place int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.firstUndone = min(p.firstUndone, place)
}

// next returns what the next run is to go on from, unless the round is over.
func (p *progress) next(listingEnded bool) (next round, unfinished bool) {
	next = p.round
	if listingEnded && !p.resumed { // it fits in a run, which can then be complete
		return next, p.firstUndone < math.MaxInt
	}
	for _, f := range p.finished {
		if f.listed <= p.firstUndone {
			next.Parts = append(next.Parts, f.part)
		}
	}
	slices.SortFunc(next.Parts, digest.Sum.Compare)
	return next, !listingEnded || p.firstUndone < math.MaxInt
}
