package downloader

import (
	"cmp"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"time"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/mirror/folder"
)

const (
	// maxGroups bounds each list of a report, since reasons come from servers
	// and from callers' functions. Further ones share the last place.
	maxGroups    = 100
	maxListed    = 20
	otherReasons = "(other reasons)"
)

var eventKinds = map[folder.Kind]EventKind{
	folder.Added: Added, folder.Updated: Updated, folder.Renamed: Renamed, folder.Unchanged: Unchanged,
	folder.Dropped: Dropped, folder.Removed: Removed, folder.Failed: Failed,
}

// changed counts a change, logs it and tells the caller.
func (r *run) changed(change folder.Change) {
	event := Event{
		Time: time.Now().UTC(), Source: r.report.Source, Kind: eventKinds[change.Kind],
		File: change.File, PreviousFile: change.PreviousFile, URL: change.URL, Identifier: change.Identifier,
		Reason: change.Reason, Err: change.Err,
	}
	if located, ok := errors.AsType[*collectors.Error](change.Err); ok {
		event.URL, event.Reason = cmp.Or(event.URL, located.URL), located.Err.Error()
	} else if change.Err != nil {
		event.Reason = change.Err.Error()
	}
	if event.Kind == Dropped {
		event.Step = r.chain.steps[change.Step]
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	if !change.Uncounted {
		r.count(event)
	}
	r.changes.write(event)
	if r.OnEvent != nil {
		if event.File != "" && event.Kind != Removed && !r.DryRun {
			event.Path = r.dir.Path(event.File)
		}
		r.OnEvent(event)
	}
}

func (r *run) count(event Event) {
	switch report := r.report; event.Kind {
	case Added:
		report.Added++
	case Updated:
		report.Updated++
	case Renamed:
		report.Renamed++
	case Unchanged:
		report.Unchanged++
	case Removed:
		report.Removed++
	case Dropped:
		report.Dropped++
		report.Drops = countStep(report.Drops, event.Step, event.Reason)
	case Failed:
		report.Failed++
		r.countFailure(event)
	}
}

func countStep(counts []StepCount, step, reason string) []StepCount {
	find := func(c StepCount) bool { return c.Step == step && c.Reason == reason }
	if len(counts) >= maxGroups && !slices.ContainsFunc(counts, find) {
		reason = otherReasons
	}
	if i := slices.IndexFunc(counts, find); i >= 0 {
		counts[i].Records++
		return counts
	}
	return append(counts, StepCount{step, reason, 1})
}

// details are what makes equal causes read differently: the server's words,
// offsets and addresses.
var details = regexp.MustCompile(`"(?:\\.|[^"\\])*"|\d+`)

func (r *run) countFailure(event Event) {
	if status := fetch.Status(event.Err); status == http.StatusNotFound || status == http.StatusForbidden {
		r.unserved++
	}
	kind := http.StatusText(fetch.Status(event.Err)) + details.ReplaceAllString(event.Reason, "")
	i, known := r.failureGroups[kind]
	if !known {
		if i = min(len(r.report.Failures), maxGroups); i == len(r.report.Failures) {
			r.report.Failures = append(r.report.Failures, FailureGroup{})
			r.failureGroups[kind] = i
		}
	}
	group := &r.report.Failures[i]
	if group.Count++; len(group.First) < maxListed {
		group.First = append(group.First, Failure{event.URL, event.Reason})
	}
}

// decided counts a decision of the collector, and tells the folder and the caller.
func (r *run) decided(d collectors.Decision) {
	switch {
	case r.files == nil:
	case d.Branch && (d.Verdict == collectors.Kept || d.Verdict.Excludes()):
		r.files.SeeGroup(d.Key, d.Verdict == collectors.Kept)
	case d.Verdict.Excludes():
		r.files.Exclude(d.Key)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	switch d.Verdict {
	case collectors.Kept, collectors.Container, collectors.Duplicate:
	case collectors.Notice:
		r.report.Notices = append(r.report.Notices, d.Reason)
	case collectors.Searched:
		r.searched = true
	default:
		r.countSkip(d)
	}
	if r.OnDecision != nil {
		r.OnDecision(d)
	}
}

func (r *run) countSkip(d collectors.Decision) {
	skips := &r.report.Skips
	find := func(s Skip) bool { return s.Verdict == d.Verdict && s.Reason == d.Reason }
	if len(*skips) >= maxGroups && !slices.ContainsFunc(*skips, find) {
		d.Reason = otherReasons
	}
	i := slices.IndexFunc(*skips, find)
	if i < 0 {
		i, *skips = len(*skips), append(*skips, Skip{Verdict: d.Verdict, Reason: d.Reason})
	}
	if d.Branch {
		(*skips)[i].Catalogs++
	} else {
		(*skips)[i].Records++
	}
}

func (r *run) noted(notes []note) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, n := range notes {
		step := "namer"
		if n.step < len(r.chain.steps) {
			step = r.chain.steps[n.step]
		}
		r.report.Notes = countStep(r.report.Notes, step, n.text)
	}
}

func (r *run) notice(text string) {
	r.decided(collectors.Decision{Verdict: collectors.Notice, Reason: text})
}

func (r *run) problem(err error) {
	if err != nil {
		r.report.Problems = append(r.report.Problems, err.Error())
	}
}
