package downloader

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/disk"
	"github.com/harvest/harvest/internal/mirror/folder"
)

const historyFile = disk.StateDir + "/runs.json"

// Status returns the report of each source's last run in dir, by name, without
// its skips, drops and notes. It can be read while a harvest is running.
func Status(dir string) ([]*Report, error) {
	files, err := disk.Inspect(dir)
	if err != nil {
		return nil, err
	}
	defer files.Close()
	past := readHistory(files)
	if len(past.reports) == 0 {
		return nil, fmt.Errorf("%s holds no record of a harvest; give the folder that --out named", dir)
	}
	for _, report := range past.reports {
		report.Dir = dir
	}
	return past.reports, nil
}

// history is the last run of each source of a folder.
type history struct {
	reports []*Report
	fresh   map[string]bool // the sources of this run
}

func readHistory(dir *disk.Dir) *history {
	past := &history{fresh: map[string]bool{}}
	if data, err := dir.ReadFile(historyFile); err != nil || json.Unmarshal(data, &past.reports) != nil || slices.Contains(past.reports, nil) {
		past.reports = nil // it only informs, and this run writes it anew
	}
	return past
}

// last returns a source's last report, which is empty for a new source.
func (h *history) last(source string) *Report {
	if i := slices.IndexFunc(h.reports, func(r *Report) bool { return r.Source == source }); i >= 0 {
		return h.reports[i]
	}
	return &Report{}
}

// idleSince names the sources that are not among runs, and have not run since
// the given one last did.
func (h *history) idleSince(source string, runs []*run) (idle []string) {
	since := h.last(source).Started
	for _, other := range h.reports {
		running := slices.ContainsFunc(runs, func(r *run) bool { return r.report.Source == other.Source })
		if !running && (since.IsZero() || other.Started.Before(since)) {
			idle = append(idle, other.Source)
		}
	}
	return idle
}

// record keeps a run, leaving out the patterns and paths that the user gave:
// the folder may be public.
func (h *history) record(report *Report) {
	if report.LastComplete.IsZero() {
		report.LastComplete = h.last(report.Source).LastComplete
	}
	kept := *report
	if skip := report.skip(collectors.NotSelected); skip != nil {
		kept.Reason = strings.Replace(kept.Reason, "--select "+skip.Reason, "--select", 1)
	}
	kept.Dir, kept.Skips, kept.Drops, kept.Notes = "", nil, nil, nil
	h.reports = append(slices.DeleteFunc(h.reports, func(r *Report) bool { return r.Source == kept.Source }), &kept)
	h.fresh[kept.Source] = true
}

// save forgets the sources whose files have all gone to others.
func (h *history) save(dir *disk.Dir, census map[digest.Sum]folder.Census) error {
	h.reports = slices.DeleteFunc(h.reports, func(report *Report) bool {
		had := report.Files
		report.setCensus(census[folder.SourceID(report.Source)])
		return had > 0 && report.Files == 0 && !h.fresh[report.Source]
	})
	slices.SortFunc(h.reports, func(a, b *Report) int { return cmp.Compare(a.Source, b.Source) })
	return dir.WriteFile(historyFile, func(w io.Writer) error { return json.NewEncoder(w).Encode(h.reports) })
}
