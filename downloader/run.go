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
)

// run is one task in progress.
type run struct {
	XmlDownloader
	task    Task
	session *collectors.Session
	chain   chain

	// These are nil for a task that only lists.
	folder    *folder
	source    *plan.Source
	scheduler *scheduler
	cancel    context.CancelCauseFunc

	mu            sync.Mutex // guards what follows, and the caller's callbacks
	report        *Report
	failureGroups map[string]int
	unserved      int  // failures with status 403 or 404
	searched      bool // the server applied a filter
	fatal         error
	interrupted   error
}

func newRun(task Task, pool *collectors.Pool) *run {
	d := task.Downloader
	r := &run{XmlDownloader: d, task: task, failureGroups: map[string]int{}}
	r.report = &Report{Source: d.Name, Dir: d.Dir, DryRun: d.DryRun, Started: time.Now().UTC()}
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

var errAborted = errors.New("the run was aborted")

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

// stillRunning reports whether ctx is live, and notes if the caller has ended it.
func (r *run) stillRunning(ctx context.Context) bool {
	if cause := context.Cause(ctx); cause != nil && cause != errAborted {
		r.interrupted = cause
	}
	return ctx.Err() == nil
}

var (
	errListedTwice = errors.New("the record has been listed before")
	errNoKey       = errors.New("the collector gave a Ref with neither Key nor URL, so the record cannot be told from others")
)

// list passes each record of the listing to take, and reports the failed parts.
func (r *run) list(ctx context.Context, take func(collectors.Ref) error) {
	complete := true
	for ref, err := range r.task.Source.Collect(ctx, r.session) {
		if ctx.Err() != nil {
			break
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
	r.report.ListingComplete = r.stillRunning(ctx) && complete
}

func sourceID(name string) digest.Sum { return digest.Strings(name) }

// enter joins the sources of a folder, and reports whether it could.
func (r *run) enter(f *folder) bool {
	if f.isRunning(r.report.Source) {
		r.abort(fmt.Errorf("two sources in %s are both called %q; give each a name of its own", r.Dir, r.report.Source))
		return false
	}
	r.folder, r.source = f, &plan.Source{
		ID: sourceID(r.report.Source), Filter: digest.Strings(r.session.Source().Filter), Chain: r.chain.id,
		HasNamer: r.Namer != nil, MaxAge: cmp.Or(r.MaxAge, DefaultMaxAge),
		Pruning: plan.Pruning{
			Prune: r.Prune || r.PruneExcluded || r.ForcePrune, Excluded: r.PruneExcluded, Force: r.ForcePrune,
			Delay: cmp.Or(r.PruneDelay, DefaultPruneDelay),
		},
	}
	f.runs[r.source] = r
	f.plan.Begin(r.source)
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
		if source.ID == sourceID(name) {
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
		r.folder.plan.Replace(r.source, sourceID(former))
	}
}

// start gives the run a context that abort can end, and returns what releases it.
func (r *run) start(ctx context.Context) (release func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.scheduler, r.cancel = newScheduler(ctx, r), cancel; r.fatal != nil {
		cancel(errAborted)
	}
	return func() { cancel(nil) }
}

// harvest lists and downloads at once.
func (r *run) harvest() {
	if ctx := r.scheduler.ctx; ctx.Err() == nil {
		r.list(ctx, r.scheduler.add)
	}
	r.scheduler.finish()
	r.folder.planning(func(*plan.Plan) { r.source.EndListing(r.report.ListingComplete) })
	r.report.Finished = time.Now().UTC()
}

func (r *run) harvestDuplicates() { r.scheduler.finishDuplicates() }

// endListing tells the plan whether it may conclude anything from what was not
// listed. A run that was cut short may not have got to a record's new place.
func (r *run) endListing(ctx context.Context) {
	complete := r.stillRunning(ctx) && r.scheduler.ctx.Err() == nil && r.report.ListingComplete
	if r.source.EndListing(complete); !complete && r.source.Prune && r.scheduler.ctx.Err() == nil {
		r.notice("nothing was removed, because the listing is not complete")
	}
}

// sumUp reports the files that stay although their record is not listed.
func (r *run) sumUp(ctx context.Context) {
	r.stillRunning(ctx)
	kept := r.folder.plan.Kept(r.source)
	r.problem(kept.Refusal)
	r.report.setKept(kept)
}

// noticePredecessors points out the idle sources that look like this one under
// an earlier name. Only the user knows, so files that only they have are left alone.
func (r *run) noticePredecessors(past *history, census map[digest.Sum]plan.Census) {
	for _, other := range past.idleSince(r.report.Source) {
		switch files := census[sourceID(other.Source)]; {
		case r.folder.isRunning(other.Source):
		case files.Own == 0:
			other.Superseded = other.Superseded || other.Files > 0
		case r.folder.plan.Overlaps(r.source, sourceID(other.Source)):
			r.notice(fmt.Sprintf("the source %q lists some of the same records and owns %s; if this source replaces it, run once with --replaces and that name",
				other.Source, english.Plural(files.Own, "file", "")))
		}
	}
}
