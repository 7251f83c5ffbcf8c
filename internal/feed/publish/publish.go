// Package publish makes a catalog follow a folder of records.
//
// A run surveys the folder, verifies that the catalog still has what it was sent,
// sends what it lacks and only then withdraws what has left.
// A record is known by its identifier, whatever its file is called.
// Folders that feed one catalog take each step together, so that none withdraws
// what another holds.
package publish

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/harvest/harvest/internal/feed/folder"
	"github.com/harvest/harvest/internal/mirror/changelog"
	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/disk"
	"github.com/harvest/harvest/internal/source/csw"
)

// Run publishes each target's folder, and returns a report for each.
func Run(ctx context.Context, targets ...Target) []*Report {
	reports := make([]*Report, len(targets))
	for i, t := range targets {
		reports[i] = &Report{Name: t.Name, DryRun: t.DryRun}
	}
	started := make([]bool, len(targets))
	for first, t := range targets {
		if started[first] || t.Idle {
			continue
		}
		g := group{stateName: t.stateName()}
		for i, other := range targets {
			if i == first || !started[i] && g.admits(other) {
				started[i] = true
				g.runs = append(g.runs, newRun(other, reports[i]))
			}
		}
		g.publish(ctx)
	}
	return reports
}

// group is the folders that feed one catalog.
type group struct {
	stateName string
	runs      []*run
}

func (g *group) admits(t Target) bool {
	dir, _ := os.Stat(t.Dir) // open reports the error
	if slices.ContainsFunc(g.runs, func(r *run) bool {
		taken, _ := os.Stat(r.target.Dir)
		return os.SameFile(dir, taken) || t.Dir == r.target.Dir // which cannot be locked twice
	}) {
		return false
	}
	if t.Idle && t.stateName() == "" { // its URL needs a secret that is not set, so go by its past
		_, err := os.Stat(filepath.Join(t.Dir, disk.StateDir, g.stateName))
		return err == nil
	}
	return t.stateName() == g.stateName
}

func (g *group) publish(ctx context.Context) {
	readOnly := !slices.ContainsFunc(g.runs, (*run).sends)
	for _, r := range g.runs {
		defer r.close(ctx)
	}
	g.step(func(r *run) error { return r.open(g.stateName, readOnly) })
	g.step(func(r *run) error { return r.survey(ctx) })
	g.step(g.handOver)
	g.step(func(r *run) error { return g.searchLinks(ctx, r) })
	g.step(func(r *run) error { return r.verify(ctx) })
	g.step(func(r *run) error { return r.sendAll(ctx) })
	g.step(func(r *run) error { return g.prune(ctx, r) })
}

// step applies do to each run that has not stopped.
func (g *group) step(do func(*run) error) {
	for _, r := range g.runs {
		if r.report.Err == nil {
			r.report.Err = do(r)
		}
	}
}

// run is one folder's part in a publication.
type run struct {
	target Target
	reader folder.Reader
	to     *destination // nil if the target is idle
	dir    *disk.Dir
	state  *state

	journal string // the name of state's file
	label   string // see [Report.Label]
	round   round
	changes *changelog.Log
	stopped map[string]string // what the gate returned
	gateErr error

	mu sync.Mutex
	findings
	report      *Report
	failedFiles digest.Set
	unanswered  int // records in a row that met an outage
}

func newRun(t Target, report *Report) *run {
	reader := folder.Reader{Path: t.Dir, Preview: t.Preview, MaxSize: t.Network.MaxRecordSize, MaxDepth: t.Network.MaxXMLDepth}
	report.Started = now()
	return &run{target: t, reader: reader, report: report, failedFiles: digest.Set{}}
}

// sends reports whether r makes requests.
func (r *run) sends() bool { return !r.target.Idle && !r.target.DryRun }

func (r *run) open(stateName string, readOnly bool) (err error) {
	if !r.target.Idle {
		if r.to, err = r.target.destination(); err != nil {
			return err
		}
		r.report.Target = r.to.url
	}
	if err := r.reader.Check(); err != nil { // disk would take a mistyped name for an empty folder
		return err
	}
	if r.dir, err = openDir(r.target.Dir, readOnly); err != nil {
		return err
	}
	r.changes = changelog.Open(r.dir)
	if r.recall(stateName); r.target.Gate != nil {
		r.stopped, r.gateErr = r.target.Gate()
	}
	if former := r.target.formerStateName(); former != stateName && hasState(r.dir, former) && !hasState(r.dir, stateName) {
		if readOnly {
			stateName = former
		} else if err := r.dir.Rename(disk.StateDir+"/"+former, disk.StateDir+"/"+stateName); err != nil {
			return err
		}
	}
	if r.state, err = openState(r.dir, stateName); err != nil {
		return fmt.Errorf("reading what was published from %s: %w", r.target.Dir, err)
	}
	if r.state.log.Damaged > 0 {
		r.notice("the list of what was published is damaged; the records that it lost are sent again, and any of them that have left stay in the catalog")
	}
	return nil
}

func (r *run) close(ctx context.Context) {
	if r.state != nil {
		r.report.Records = len(r.state.records)
		r.report.Err = cmp.Or(r.report.Err, r.state.close(), r.changes.Close())
	}
	if r.conclude(ctx); r.dir != nil {
		defer r.dir.Close()
		if r.sends() {
			r.report.Err = cmp.Or(r.report.Err, r.remember())
			r.conclude(ctx)
		}
	}
	if r.to != nil {
		r.to.client.Close()
	}
}

// inParallel stops at the first error.
func inParallel[T any](ctx context.Context, workers int, items []T, do func(context.Context, T) error) error {
	pool, poolCtx := errgroup.WithContext(ctx)
	pool.SetLimit(workers)
	for _, item := range items {
		if poolCtx.Err() != nil {
			break
		}
		pool.Go(func() error { return do(poolCtx, item) })
	}
	if err := pool.Wait(); err != nil {
		return err
	}
	return context.Cause(ctx)
}

// maxUnanswered records in a row tell a catalog that is down from a record that
// it chokes on.
const maxUnanswered = 5

// recordFailure reports a request's failure against its record, or returns it if the
// run must stop.
func (r *run) recordFailure(ctx context.Context, file, identifier string, err error) error {
	switch {
	case err != nil && ctx.Err() != nil:
		return context.Cause(ctx)
	case isFatal(err):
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

func hasState(dir *disk.Dir, name string) bool {
	_, err := dir.Lstat(disk.StateDir + "/" + name)
	return name != "" && err == nil
}
