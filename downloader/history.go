package downloader

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/disk"
	"github.com/harvest/harvest/internal/mirror/plan"
	"github.com/harvest/harvest/internal/mirror/state"
)

// Status returns the report of each source's last run in dir, by name, without
// its skips, drops and notes. It can be read while a harvest is running.
func Status(dir string) ([]*Report, error) {
	files, err := disk.Inspect(dir)
	if err != nil {
		return nil, err
	}
	defer files.Close()
	var reports []*Report
	for _, last := range readHistory(files).runs {
		if last.Dir = dir; !last.Superseded {
			reports = append(reports, &last.Report)
		}
	}
	if len(reports) == 0 {
		return nil, fmt.Errorf("%s holds no record of a harvest; give the folder that --out named", dir)
	}
	return reports, nil
}

// history is the last run of each source of a folder.
type history struct {
	runs    []*pastRun
	renamed map[digest.Sum]digest.Sum // see dropTokens
}

type pastRun struct {
	Report
	// Superseded is set if other sources have come to have all its files, as after
	// a change of name.
	Superseded bool `json:"superseded,omitempty"`
}

func readHistory(dir *disk.Dir) *history {
	past := new(history)
	if data, err := dir.ReadFile(disk.RunsFile); err != nil || json.Unmarshal(data, &past.runs) != nil || slices.Contains(past.runs, nil) {
		past.runs = nil // nothing depends on it, and this run writes it anew
	}
	for _, r := range past.runs {
		if r.Outcome == Complete { // format 1 says no more than that
			r.LastCompleteRun = r.Started
		}
	}
	past.renamed = past.dropTokens()
	return past
}

// last returns a source's last run, which is empty for a new source.
func (h *history) last(source string) *pastRun {
	if i := slices.IndexFunc(h.runs, func(r *pastRun) bool { return r.Source == source }); i >= 0 {
		return h.runs[i]
	}
	return new(pastRun)
}

func (h *history) lastRuns() map[digest.Sum]time.Time {
	started := map[digest.Sum]time.Time{}
	for _, r := range h.runs {
		started[state.SourceID(r.Source)] = r.Started
	}
	return started
}

// idleSince returns the sources that have not run since the given one last did.
func (h *history) idleSince(source string) []*pastRun {
	since := h.last(source).Started
	return slices.DeleteFunc(slices.Clone(h.runs), func(other *pastRun) bool { return !since.IsZero() && !other.Finished.Before(since) })
}

// record keeps a run, leaving out the patterns and paths that the user gave:
// the folder may be public.
func (h *history) record(report *Report) {
	last := h.last(report.Source)
	report.LastComplete, report.LastCompleteRun = cmp.Or(report.LastComplete, last.LastComplete), cmp.Or(report.LastCompleteRun, last.LastCompleteRun)
	kept := *report
	if skip := report.skip(collectors.NotSelected); skip != nil {
		kept.Reason = strings.Replace(kept.Reason, "--select "+skip.Reason, "--select", 1)
	}
	kept.Dir, kept.Skips, kept.Drops, kept.Notes = "", nil, nil, nil
	h.runs = append(slices.DeleteFunc(h.runs, func(r *pastRun) bool { return r.Source == kept.Source }), &pastRun{Report: kept})
}

// save forgets the sources whose files have all gone to others.
func (h *history) save(dir *disk.Dir, census map[digest.Sum]plan.Census) error {
	h.runs = slices.DeleteFunc(h.runs, func(r *pastRun) bool {
		had, files := r.Files, census[state.SourceID(r.Source)]
		r.setCensus(files)
		r.Superseded = r.Superseded && files.Own == 0
		return had > 0 && r.Files == 0
	})
	slices.SortFunc(h.runs, func(a, b *pastRun) int { return cmp.Compare(a.Source, b.Source) })
	return dir.WriteFile(disk.RunsFile, func(w io.Writer) error { return json.NewEncoder(w).Encode(h.runs) })
}
