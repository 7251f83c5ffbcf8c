package downloader

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/mirror/disk"
	"github.com/harvest/harvest/internal/mirror/folder"
)

// run is one task in progress.
type run struct {
	XmlDownloader
	task    Task
	session *collectors.Session
	chain   chain

	// These are nil for a task that only lists.
	dir     *disk.Dir
	files   *folder.Source
	changes *changeLog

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
	r.MaxAge, r.Prune = cmp.Or(d.MaxAge, DefaultMaxAge), d.Prune || d.PruneExcluded || d.ForcePrune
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

// abort notes the first error that ends the run.
func (r *run) abort(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.fatal = cmp.Or(r.fatal, err)
}

// list passes each record of the listing to take, and reports the failed parts.
func (r *run) list(ctx context.Context, take func(collectors.Ref) error) {
	complete := true
	for ref, err := range r.task.Source.Collect(ctx, r.session) {
		if ctx.Err() != nil {
			break
		}
		if err != nil {
			complete = false
			r.changed(folder.Change{Kind: folder.Failed, Err: err})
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
	r.report.ListingComplete = complete && r.stillRunning(ctx)
}

var errListedTwice = errors.New("the record has been listed before")

// stillRunning reports whether ctx is live, and notes if the caller has ended it.
func (r *run) stillRunning(ctx context.Context) bool {
	if cause := context.Cause(ctx); cause != nil && cause != errAborted {
		r.interrupted = cause
	}
	return ctx.Err() == nil
}

var errAborted = errors.New("the run was aborted")

// enter joins the sources of a folder, and reports whether it could.
func (r *run) enter(files *folder.Folder) bool {
	source := r.session.Source()
	var err error
	r.files, err = files.Source(folder.SourceConfig{
		Name: r.report.Source, Filter: source.Filter, Scope: source.Scope, Chain: r.chain.id, Report: r.changed,
	})
	r.abort(err)
	return err == nil
}

// harvest lists and downloads at once, and then deals with what was not listed.
func (r *run) harvest(ctx context.Context) {
	defer func() { r.report.Finished = time.Now().UTC() }()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	p := newPlanner(ctx, newWorker(r, func(err error) {
		r.abort(err)
		cancel(errAborted)
	}))

	if r.fatal == nil {
		r.list(ctx, p.add)
	}
	r.files.EndListing(r.report.ListingComplete)
	p.finish()
	r.abort(r.files.SettleClaims(false))
	if r.stillRunning(ctx) && r.fatal == nil && r.report.ListingComplete {
		r.sweep()
	} else if r.Prune && ctx.Err() == nil {
		r.notice("nothing was removed, because the listing is not complete")
	}
	p.finishRunnersUp()
	r.abort(r.files.SettleClaims(true))
	r.stillRunning(ctx)
}

func (r *run) sweep() {
	sweep, err := r.files.Sweep(folder.PrunePolicy{Gone: r.Prune, Excluded: r.PruneExcluded, Force: r.ForcePrune})
	r.abort(err)
	r.problem(sweep.Refusal)
	r.report.Withdrawn, r.report.DroppedFiles, r.report.Excluded = sweep.Withdrawn, sweep.Dropped, sweep.Excluded
	r.report.KeptForOthers = sweep.ForOthers
}
