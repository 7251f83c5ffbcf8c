package downloader

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/harvest/harvest/collectors"
)

// conclude sets the report's outcome from what has been counted so far.
func (r *run) conclude() *Report {
	report := r.report
	if report.Finished.IsZero() {
		report.Finished = now()
	}
	if report.ListingComplete {
		report.LastComplete = report.Started
	}
	got := report.harvested()
	if r.task.List != nil {
		got = report.Listed
	}
	switch {
	case r.interrupted != nil:
		report.Outcome, report.Err = Interrupted, r.interrupted
	case r.fatal != nil && got == 0:
		report.Outcome, report.Reason, report.Err = Nothing, r.fatal.Error(), r.fatal
	case r.fatal != nil:
		report.Outcome, report.Reason, report.Err = Partial, r.fatal.Error(), fmt.Errorf("%w: %w", ErrPartial, r.fatal)
	case r.outOfTime || r.progress.resumed:
		report.Outcome, report.Reason = Partial, r.whyUnfinished()
		report.Err = fmt.Errorf("%w: %s", ErrPartial, report.Reason)
	case got == 0 && (report.Failed > 0 || !r.emptinessIsAskedFor()):
		report.Outcome, report.Reason = Nothing, r.whyNothing()
		report.Err = errors.New(cmp.Or(report.Reason, report.firstTrouble()))
	case report.Failed > 0 || len(report.Problems) > 0:
		report.Outcome, report.Err = Partial, fmt.Errorf("%w: %s", ErrPartial, report.firstTrouble())
	default:
		if report.Outcome, report.LastCompleteRun = Complete, report.Started; got == 0 {
			report.Reason = "no record matches the date or search filters"
		}
	}
	return report
}

func (r *run) whyUnfinished() string {
	switch {
	case !r.outOfTime:
		return "this run finished what --max-time had cut short; only one that lists the whole source is complete, and prunes"
	case r.task.List != nil:
		return fmt.Sprintf("stopped after %v by --max-time", r.MaxTime)
	}
	return fmt.Sprintf("stopped after %v by --max-time; nothing was removed, and the next run goes on from here", r.MaxTime)
}

func (r *run) emptinessIsAskedFor() bool {
	return r.session.Source().MayBeEmpty && (r.searched || r.report.skip(collectors.OutOfDates) != nil)
}

func (r *Report) skip(verdict collectors.Verdict) (commonest *Skip) {
	for i, s := range r.Skips {
		if s.Verdict == verdict && (commonest == nil || s.Records > commonest.Records) {
			commonest = &r.Skips[i]
		}
	}
	return commonest
}

func (r *Report) firstTrouble() string {
	if len(r.Failures) == 0 {
		return strings.Join(r.Problems, "; ")
	}
	first := r.Failures[0].First[0]
	text := strings.TrimPrefix(first.URL+": "+first.Cause, ": ")
	if r.Failed > 1 {
		text += fmt.Sprintf(" (and %d more failed)", r.Failed-1)
	}
	return text
}

func (r *run) whyNothing() string {
	report, advice := r.report, r.session.Source().Advice
	switch {
	case report.Listed > 0 && r.unserved >= report.Listed && advice != "":
		return fmt.Sprintf("all %d records are listed but not served. %s", report.Listed, advice)
	case report.Failed > 0:
		return "" // the failures tell
	}
	if skip := report.skip(collectors.NotSelected); skip != nil {
		return fmt.Sprintf("none of %d records matches --select %s; a pattern must match from the start of the ID, and --debug shows the IDs", skip.Records, skip.Reason)
	}
	if skip := report.skip(collectors.NotISO); skip != nil {
		return strings.TrimSuffix("none of the records is ISO 19115; one is "+skip.Reason, "; one is ")
	}
	if report.skip(collectors.OtherService) != nil {
		return "no dataset has that service; --service any lists all that they have"
	}
	skipped, far := report.skip(collectors.Skipped), report.skip(collectors.OutOfReach)
	// A filter is to blame only if it is known to have left out a record.
	if skip := report.skip(collectors.NoService); skip != nil && (skipped == nil || skipped.Records == 0) && (far == nil || far.Records == 0) {
		unread := ""
		if skipped != nil || far != nil {
			unread = ", though the filters left some catalogs unread"
		}
		if skip.Reason != "" {
			return fmt.Sprintf("none of %d datasets has an ISO service%s: %s", skip.Records, unread, skip.Reason)
		}
		return fmt.Sprintf("none of %d datasets has an ISO service%s. %s", skip.Records, unread, advice)
	}
	if skipped != nil {
		return "everything was skipped by a pattern; --no-default-skips removes the default ones"
	}
	if far != nil {
		return "no record is in reach; the rest is " + far.Reason
	}
	return "the source lists no records"
}
