package downloader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/plan"
	"github.com/harvest/harvest/internal/mirror/state"
)

// run is one task in progress.
type run struct {
	XmlDownloader
	task    Task
	session *collectors.Session
	chain   chain

	// ctx ends when the caller's does, on a fatal error, or after MaxTime.
	ctx    context.Context
	cancel context.CancelCauseFunc

	// These are nil for a task that only lists.
	folder    *folder
	source    *plan.Source
	scheduler *scheduler

	progress     *progress
	listingEnded bool

	mu            sync.Mutex // guards what follows, and the caller's callbacks
	report        *Report
	failureGroups map[string]int
	unserved      int  // failures with status 403 or 404
	searched      bool // the server applied a filter
	fatal         error
	interrupted   error
	outOfTime     bool // MaxTime kept something from being done
}

// newReporter returns a run that can do no more than count and report.
func newReporter(d XmlDownloader) *run {
	return &run{
		XmlDownloader: d, failureGroups: map[string]int{}, progress: newProgress(round{}, digest.Sum{}, now()),
		report: &Report{Source: d.Name, Dir: d.Dir, DryRun: d.DryRun, Started: now()},
	}
}

func now() time.Time { return time.Now().UTC() }

func newRun(task Task, pool *collectors.Pool) *run {
	d := task.Downloader
	r := newReporter(d)
	r.task = task
	switch {
	case task.Source == nil:
		r.fatal = errors.New("no source is given")
	case d.Dir == "" && task.List == nil:
		r.fatal = errors.New("no output folder is given")
	default:
		r.session, r.fatal = pool.Open(task.Source, d.Network)
	}
	if r.fatal == nil {
		r.session.Listen(r.decided)
		r.report.Source = cmp.Or(d.Name, r.session.Source().Name)
		r.chain = newChain(&d, r.session.Source().Variant)
	}
	return r
}

var (
	errAborted   = errors.New("the run was aborted")
	errOutOfTime = errors.New("the time of --max-time is up")
)

// abort ends the run, if there is an error. The first is reported.
func (r *run) abort(err error) {
	if err == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.fatal = cmp.Or(r.fatal, err); r.cancel != nil {
		r.cancel(errAborted)
	}
}

// mayGoOn reports whether there is still a run to do the next thing in, and
// otherwise notes why it is left undone.
func (r *run) mayGoOn() bool {
	cause := context.Cause(r.ctx)
	if cause == nil {
		return true
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if cause == errOutOfTime {
		r.outOfTime = true
	} else if cause != errAborted {
		r.interrupted = cause
	}
	return false
}

func (r *run) isInterrupted() bool {
	cause := context.Cause(r.ctx)
	return cause != nil && cause != errOutOfTime && cause != errAborted
}

var (
	errListedTwice = errors.New("the record has been listed before")
	errNoKey       = errors.New("the collector gave a Ref with neither Key nor URL, so the record cannot be told from others")
)

// list passes each record of the listing to take, and reports the failed parts.
func (r *run) list(take func(collectors.Ref) error) {
	defer r.listed()
	complete := true
	for ref, err := range r.task.Source.Collect(r.ctx, r.session) {
		if !r.mayGoOn() {
			return
		}
		if err == nil && ref.Key == "" && ref.URL == "" {
			err = errNoKey
		}
		if err != nil {
			complete = false
			r.failed("", nil, err)
			continue
		}
		if err := take(ref); err == errListedTwice {
			continue
		} else if err != nil {
			r.abort(err)
			return
		}
		if r.report.Listed++; r.report.Listed == r.Limit {
			return
		}
	}
	r.listingEnded = r.mayGoOn()
	r.report.ListingComplete = r.listingEnded && complete && !r.progress.resumed
}

func (r *run) listed() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.OnListed != nil {
		r.OnListed(r.report.Listed)
	}
}

// enter joins the sources of a folder, and reports whether it could.
func (r *run) enter(f *folder) bool {
	if f.isRunning(r.report.Source) {
		r.abort(fmt.Errorf("two sources in %s are both called %q; give each a name of its own", r.Dir, r.report.Source))
		return false
	}
	r.folder, r.source = f, &plan.Source{
		ID: state.SourceID(r.report.Source), Filter: digest.Strings(r.session.Source().Filter), Chain: r.chain.id,
		HasNamer: r.Namer != nil, MaxAge: cmp.Or(r.MaxAge, DefaultMaxAge),
		Pruning: plan.Pruning{
			Prune: r.Prune || r.PruneExcluded || r.ForcePrune, Excluded: r.PruneExcluded, Force: r.ForcePrune,
			Delay: cmp.Or(r.PruneDelay, DefaultPruneDelay),
		},
	}
	f.runs[r.source] = r
	f.plan.Begin(r.source)
	r.session.Remember(func(key string) (has bool) {
		f.planning(func(p *plan.Plan) { has = p.HasFile(r.source, digest.Strings(key)) })
		return has
	})
	if r.MaxTime > 0 {
		r.progress = newProgress(f.rounds[r.source.ID], digest.Strings(r.source.Filter.String(), r.chain.id.String()), r.report.Started)
		r.session.Resume(r.progress)
	}
	r.progress.lastRun = f.past.last(r.report.Source).Started
	if n := f.store.DamagedLines(); n > 0 {
		r.notice(english.Plural(n, "line", "") + " of the folder's state could not be read; the records concerned are fetched again")
	}
	if r.chain.unnamed != "" {
		r.notice("every record is fetched, because " + r.chain.unnamed + " is not Named and no Revision stands for it")
	}
	return true
}

func (f *folder) isRunning(name string) bool {
	for source := range f.runs {
		if source.ID == state.SourceID(name) {
			return true
		}
	}
	return false
}

func (r *run) replaceFormerSources() {
	for _, former := range r.Replaces {
		if r.folder.isRunning(former) {
			r.abort(fmt.Errorf("cannot replace the source %q, as it is part of this run", former))
			return
		}
		r.folder.plan.Replace(r.source, state.SourceID(former))
	}
}

// start gives the run its context, and returns what releases that.
func (r *run) start(ctx context.Context) (release func()) {
	stopClock := func() {}
	if r.MaxTime > 0 {
		ctx, stopClock = context.WithDeadlineCause(ctx, r.report.Started.Add(r.MaxTime), errOutOfTime)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ctx, r.cancel = context.WithCancelCause(ctx); r.fatal != nil {
		r.cancel(errAborted)
	}
	return func() {
		r.cancel(errAborted)
		stopClock()
	}
}

// harvest lists and downloads at once.
func (r *run) harvest() {
	if r.scheduler = newScheduler(r); r.mayGoOn() {
		r.list(r.scheduler.add)
	}
	r.scheduler.finish()
	r.folder.planning(func(*plan.Plan) { r.source.EndListing(r.reach()) })
	r.report.Finished = now()
}

func (r *run) harvestDuplicates() { r.scheduler.finishDuplicates() }

// reach says what the plan may conclude from a record not being listed. A run
// that left something undone may not have got to the record's new place.
func (r *run) reach() plan.Reach {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case !r.listingEnded || r.progress.resumed || r.outOfTime || r.fatal != nil || r.isInterrupted():
		return plan.CutShort
	case r.report.ListingComplete:
		return plan.Complete
	}
	return plan.WithGaps
}

func (r *run) endListing() {
	if r.source.EndListing(r.reach()); r.source.Prune && r.reach() != plan.Complete && r.ctx.Err() == nil {
		r.notice("nothing was removed, because the listing is not complete")
	}
	delete(r.folder.rounds, r.source.ID)
	if next, unfinished := r.progress.next(r.listingEnded); unfinished && r.MaxTime > 0 && (r.outOfTime || r.isInterrupted()) {
		r.folder.rounds[r.source.ID] = next
	}
}

// sumUp reports the files that stay although their record is not listed. The
// run's duration includes settling the folder, and not waiting for other sources.
func (r *run) sumUp(settling time.Duration) {
	r.report.Finished = r.report.Finished.Add(settling)
	if r.isInterrupted() {
		r.interrupted = context.Cause(r.ctx)
	}
	if !isWriteError(r.fatal) { // else they may stay only for that
		kept := r.folder.plan.Kept(r.source)
		r.problem(kept.Refusal)
		r.report.setKept(kept)
	}
}

// logDrops only counts them, as which records were dropped is private.
func (r *run) logDrops() {
	for _, drop := range r.report.Drops {
		reason := english.Plural(drop.Records, "record", "") + ": " + drop.Reason
		r.folder.changes.Append(Event{Time: now(), Source: r.report.Source, Kind: Dropped, Step: shortName(drop.Step), Reason: reason}.logLine())
	}
}

// noticePredecessors points out the idle sources that look like this one under
// an earlier name. Only the user knows, so files that only they have are left alone.
func (r *run) noticePredecessors(past *history, census map[digest.Sum]plan.Census) {
	for _, other := range past.idleSince(r.report.Source) {
		switch files := census[state.SourceID(other.Source)]; {
		case r.folder.isRunning(other.Source):
		case files.Own == 0:
			other.Superseded = other.Superseded || other.Files > 0
		case r.folder.plan.Overlaps(r.source, state.SourceID(other.Source)):
			r.notice(fmt.Sprintf("the source %q lists some of the same records and owns %s; if this source replaces it, run once with --replaces and that name",
				other.Source, english.Plural(files.Own, "file", "")))
		}
	}
}
