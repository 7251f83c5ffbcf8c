package downloader

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/dustin/go-humanize/english"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/feed/webindex"
	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/disk"
	"github.com/harvest/harvest/internal/mirror/folder"
)

// RunAll runs tasks concurrently and returns their reports in order. Tasks
// share the per-host limits, the strictest winning, and may share a folder. One
// that fails does not stop the others.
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
		running.Go(func() { r.list(ctx, r.task.List) })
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
	open := disk.Lock
	if to.dryRun {
		open = disk.Inspect
	}
	dir, err := open(runs[0].Dir)
	if err != nil {
		return err
	}
	defer dir.Close()
	files, err := folder.Open(dir)
	if err != nil {
		return err
	}
	past, changes := readHistory(dir), openChangeLog(dir)

	var entered []*run
	for _, r := range runs {
		if files.StateWasDamaged() {
			r.notice("the folder's state was damaged, so every record is fetched again")
		}
		if r.dir, r.changes = dir, changes; r.enter(files) {
			entered = append(entered, r)
		}
	}
	for _, r := range entered {
		for _, former := range r.Replaces {
			r.abort(r.files.Inherit(former))
		}
	}
	var running sync.WaitGroup
	for _, r := range entered {
		running.Go(func() { r.harvest(ctx) })
	}
	running.Wait()

	err = files.Settle()
	var indexErr error
	if !to.dryRun {
		indexErr = webindex.Update(dir, slices.ContainsFunc(runs, func(r *run) bool { return r.Index }), files.Owns)
	}
	census := files.Census()
	for _, r := range entered {
		r.noticePredecessors(past.idleSince(r.report.Source, runs), census)
	}
	err = cmp.Or(err, files.Close())
	for _, r := range runs {
		r.abort(err)
		r.problem(indexErr)
		r.report.setCensus(census[folder.SourceID(r.report.Source)])
		changes.summarise(r.conclude())
		past.record(r.report)
	}
	if err := cmp.Or(changes.close(), past.save(dir, census)); err != nil {
		runs[0].problem(fmt.Errorf("the log or status of this run is not stored: %w", err))
	}
	return nil
}

// noticePredecessors points out the idle sources that look like this one under
// an earlier name. Only the user knows, so their files are left alone.
func (r *run) noticePredecessors(idle []string, census map[digest.Sum]folder.Census) {
	idle = slices.DeleteFunc(idle, func(name string) bool { return census[folder.SourceID(name)].Files == 0 })
	if len(idle) == 0 {
		return
	}
	overlaps := r.files.Overlaps()
	for _, name := range idle {
		if id := folder.SourceID(name); overlaps[id] {
			r.notice(fmt.Sprintf("the source %q lists some of the same records and owns %s; if this source replaces it, run once with --replaces and that name",
				name, english.Plural(census[id].Files, "file", "")))
		}
	}
}
