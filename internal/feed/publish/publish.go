// Package publish makes a catalog follow a folder of records.
//
// A run surveys the folder, sends what the catalog lacks and only then withdraws
// what has left. A record is known by its identifier, whatever its file is called.
package publish

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/disk"
	"github.com/harvest/harvest/internal/source/csw"
)

// Run publishes the records in dir to t. The report is never nil. An error
// means that the run could not start or go on.
func Run(ctx context.Context, dir string, t Target) (*Report, error) {
	report := &Report{}
	to, err := t.destination()
	if err != nil {
		return report, err
	}
	defer to.client.Close()
	report.Target = to.url

	folder, err := openFolder(dir, t)
	if err != nil {
		return report, err
	}
	defer folder.Close()
	state, err := openState(folder, to.state)
	if err != nil {
		return report, fmt.Errorf("reading what was published from %s: %w", dir, err)
	}
	r := &run{target: t, to: to, dir: folder, state: state, report: report, failedFiles: digest.Set{}}
	return report, errors.Join(r.publish(ctx), state.close())
}

func openFolder(dir string, t Target) (*disk.Dir, error) {
	if _, err := os.Stat(dir); err != nil { // disk would take a mistyped name for an empty folder
		return nil, fmt.Errorf("cannot read the folder: %w", err)
	}
	if t.DryRun {
		return disk.Inspect(dir)
	}
	return disk.Lock(dir)
}

// run is one publication of a folder to a catalog.
type run struct {
	target Target
	to     *destination
	dir    *disk.Dir
	state  *state

	mu          sync.Mutex
	report      *Report
	failedFiles digest.Set
	unanswered  int // records in a row that met an outage
}

func (r *run) publish(ctx context.Context) error {
	if r.state.log.Damaged > 0 {
		r.notice("the list of what was published is damaged, so every record is sent and none is withdrawn")
	}
	published := len(r.state.records)
	found, err := r.survey(ctx)
	if err != nil {
		return err
	}
	if err := inParallel(ctx, r.to.client.Workers(), r.withoutRivals(found.candidates), r.send); err != nil {
		return err
	}
	return r.prune(ctx, found, published)
}

// inParallel stops at the first error.
func inParallel[T any](ctx context.Context, workers int, items iter.Seq[T], do func(context.Context, T) error) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for item := range items {
		if groupCtx.Err() != nil {
			break
		}
		group.Go(func() error { return do(groupCtx, item) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return context.Cause(ctx)
}

// maxUnanswered records in a row tell a catalog that is down from a record that
// it chokes on.
const maxUnanswered = 5

// judge reports a request's failure against its record, or returns it if the
// run must stop.
func (r *run) judge(ctx context.Context, file, identifier string, err error) error {
	_, fatal := errors.AsType[*fatalError](err)
	switch {
	case err != nil && ctx.Err() != nil:
		return context.Cause(ctx)
	case fatal:
		return err
	case r.countUnanswered(err) >= maxUnanswered:
		return fmt.Errorf("stopped, as %d records in a row got no answer: %w", maxUnanswered, err)
	case err != nil:
		r.fail(file, identifier, err)
	}
	return nil
}

func (r *run) countUnanswered(err error) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.unanswered++; err == nil || csw.Refused(err) {
		r.unanswered = 0
	}
	return r.unanswered
}
