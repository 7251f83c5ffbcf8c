package downloader

import (
	"cmp"
	"errors"
	"net/http"
	"regexp"
	"slices"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/plan"
	"github.com/harvest/harvest/internal/mirror/state"
)

const (
	// maxGroups bounds each list of a report, since reasons come from servers
	// and from callers' functions. Further ones share the last place.
	maxGroups    = 100
	maxListed    = 20
	otherReasons = "(other reasons)"
)

// outcome is an event, and how it is counted.
type outcome struct {
	Event
	step int // of a drop
	// notISO makes a drop count as skipped.
	notISO bool
	// aside keeps it out of the totals, as with the rename of a record that is
	// already counted as added.
	aside bool
	// retractsAdded is set if the record was counted as added, and is not after all.
	retractsAdded bool
}

func eventOf(kind EventKind, e *state.Entry, reason string) Event {
	return Event{Kind: kind, File: e.Name, URL: e.URL, ID: e.ID, Identifier: e.Identifier, Reason: reason}
}

// asItStands describes a record that is unchanged, or dropped.
func asItStands(e *state.Entry) outcome {
	if e.Dropped != nil {
		return outcome{Event: eventOf(Dropped, e, e.Dropped.Reason), step: e.Dropped.Step, notISO: e.Dropped.NotISO}
	}
	return outcome{Event: eventOf(Unchanged, e, "")}
}

// failed reports a record, whose entry may be nil, or a part of the listing.
func (r *run) failed(url string, e *state.Entry, err error) {
	event := Event{Kind: Failed, URL: url, Reason: err.Error(), Err: err}
	if located, ok := errors.AsType[*collectors.Error](err); ok {
		event.URL, event.Reason = cmp.Or(url, located.URL), located.Err.Error()
	}
	if e != nil {
		event.File, event.ID, event.Identifier = e.Name, e.ID, e.Identifier
	}
	r.happened(outcome{Event: event})
}

// happened counts an event, logs it and tells the caller.
func (r *run) happened(o outcome) {
	if o.notISO {
		r.decided(collectors.Decision{Verdict: collectors.NotISO, Reason: o.Reason, Subject: o.URL})
		return
	}
	event := o.Event
	event.Time, event.Source = now(), r.report.Source
	if event.Kind == Dropped {
		if event.Step = r.chain.stepName(o.step); event.Step == namerStep { // through KeepOnePer
			event.Kind, event.Step, event.Reason, event.Err = Failed, "", errNamerDrops.Error(), errNamerDrops
		}
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	if o.retractsAdded {
		r.report.Added--
	}
	if !o.aside {
		r.count(event)
	}
	if r.folder != nil && event.Kind != Unchanged && event.Kind != Dropped { // see logDrops
		r.folder.changes.Append(event.logLine())
	}
	if r.OnEvent != nil {
		if event.File != "" && event.Kind != Removed && !r.DryRun {
			event.Path = r.folder.dir.Path(event.File)
		}
		r.OnEvent(event)
	}
}

func (r *run) count(event Event) {
	report := r.report
	if event.PreviousIdentifier != "" {
		if report.Reidentified++; report.Reidentified <= maxListed {
			report.NewIdentifiers = append(report.NewIdentifiers, IdentifierChange{event.File, event.PreviousIdentifier, event.Identifier})
		}
	}
	switch event.Kind {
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
	case r.folder == nil:
	case d.Branch && (d.Verdict == collectors.Kept || d.Verdict.Excludes()):
		r.source.SawGroup(digest.Strings(d.Key), d.Verdict == collectors.Kept)
	case d.Verdict.Excludes():
		r.folder.planning(func(p *plan.Plan) { p.FilteredOut(r.source, digest.Strings(d.Key)) })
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
		r.report.Notes = countStep(r.report.Notes, r.chain.stepName(n.step), n.text)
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
