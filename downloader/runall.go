package downloader

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/feed/webindex"
)

// RunAll runs tasks concurrently and returns their reports in order. Tasks
// share the per-host limits, the strictest winning, and may share a folder, where
// the earlier task wins a duplicate. One that fails does not stop the others.
func RunAll(ctx context.Context, tasks ...Task) []*Report {
	var pool collectors.Pool
	runs := make([]*run, len(tasks))
	var listings []*run
	byFolder := map[destination][]*run{}
	for i, task := range tasks {
		r := newRun(task, &pool)
		switch runs[i] = r; {
		case r.fatal != nil:
		case task.List != nil:
			listings = append(listings, r)
		default:
			byFolder[r.destination()] = append(byFolder[r.destination()], r)
		}
	}

	var running sync.WaitGroup
	for _, r := range listings {
		running.Go(func() {
			defer r.start(ctx)()
			r.list(r.task.List)
		})
	}
	for to, sharing := range byFolder {
		running.Go(func() {
			if err := harvestInto(ctx, to, sharing); err != nil {
				for _, r := range sharing {
					r.abort(err)
				}
			}
		})
	}
	running.Wait()

	reports := make([]*Report, len(runs))
	for i, r := range runs {
		if reports[i] = r.conclude(); r.session != nil {
			r.session.Close()
		}
	}
	return reports
}

// destination is a folder, however its path is spelt.
type destination struct {
	path   string
	dryRun bool
}

func (r *run) destination() destination {
	path, _ := filepath.Abs(r.Dir) // on failure, opening the folder tells why
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return destination{path, r.DryRun}
}

// harvestInto runs the sources of one folder, which stays locked until all are done.
func harvestInto(ctx context.Context, to destination, runs []*run) error {
	dir, err := openDir(runs[0].Dir, to.dryRun)
	if err != nil {
		return err
	}
	defer dir.Close()
	if to.dryRun && runs[0].Preview != "" {
		if err := dir.PreviewIn(runs[0].Preview); err != nil {
			return err
		}
	}
	past := readHistory(dir)
	f, err := openFolder(dir, past)
	if err != nil {
		return err
	}

	entered := slices.DeleteFunc(slices.Clone(runs), func(r *run) bool { return !r.enter(f) })
	err = f.mirror(ctx, entered)
	var indexErr error
	if !to.dryRun {
		indexErr = webindex.Update(dir, slices.ContainsFunc(runs, func(r *run) bool { return r.Index }), f.plan.Owns)
	}
	census := f.plan.Census()
	for _, r := range entered {
		r.noticePredecessors(past, census)
		r.logDrops()
	}
	err = cmp.Or(err, f.close())
	for _, r := range runs {
		r.abort(err)
		r.problem(indexErr)
	}
	for _, r := range entered {
		r.report.setCensus(census[r.source.ID])
		past.record(r.conclude())
	}
	if err := past.save(dir, census); err != nil {
		runs[0].problem(fmt.Errorf("the status of this run is not stored: %w", err))
	}
	return nil
}

// mirror takes the runs of a folder through their steps. Each step ends for all
// before the next starts, as one source's listing bears on another's files.
func (f *folder) mirror(ctx context.Context, runs []*run) error {
	together := func(step func(*run)) {
		var running sync.WaitGroup
		for _, r := range runs {
			running.Go(func() { step(r) })
		}
		running.Wait()
	}
	for _, r := range runs {
		r.replaceFormerSources()
	}
	for _, r := range runs {
		defer r.start(ctx)()
	}
	if err := f.commit(); err != nil {
		return err
	}
	together((*run).harvest)
	listingsEnded := now()
	together((*run).harvestDuplicates)
	if err := f.commit(); err != nil {
		return err
	}
	for _, r := range runs {
		r.endListing()
	}
	f.plan.Resolve()
	together((*run).verifyMissing)
	f.plan.Finish()
	err := f.commit()
	for _, r := range runs {
		r.sumUp(time.Since(listingsEnded))
	}
	return err
}
