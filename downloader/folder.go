package downloader

import (
	"cmp"
	"errors"
	"io/fs"
	"sync"
	"time"

	"github.com/harvest/harvest/internal/mirror/changelog"
	"github.com/harvest/harvest/internal/mirror/disk"
	"github.com/harvest/harvest/internal/mirror/plan"
	"github.com/harvest/harvest/internal/mirror/state"
	"github.com/harvest/harvest/internal/mirror/store"
	"github.com/harvest/harvest/internal/record/iso"
)

// folder is an open output folder, shared by the runs that write to it. It joins
// the plan, which decides, to the store, which writes: it is the [plan.Folder].
type folder struct {
	dir     *disk.Dir
	store   *store.Store
	waiting waitingRoom
	changes *changelog.Log
	rounds  rounds
	past    *history
	runs    map[*plan.Source]*run
	// startedEmpty spares a first run the search for files to take over.
	startedEmpty bool

	mu   sync.Mutex // guards plan
	plan *plan.Plan

	undoneMu sync.Mutex
	undone   []plan.Action // what the plan has decided and the disk refused
}

// openDir locks a folder, unless it is for a dry run.
func openDir(path string, dryRun bool) (*disk.Dir, error) {
	if dryRun {
		return disk.Inspect(path)
	}
	return disk.Lock(path)
}

func openFolder(dir *disk.Dir, past *history) (f *folder, err error) {
	f = &folder{dir: dir, changes: changelog.Open(dir), rounds: readRounds(dir), past: past, runs: map[*plan.Source]*run{}, startedEmpty: dir.IsEmpty()}
	index := state.NewIndex()
	f.waiting.dir, f.plan = dir, plan.New(f, index, time.Now(), past.lastRuns())
	migration := tokenMigration{renamed: past.renamed}
	f.store, err = store.Open(dir, index, func(id state.ID, e *state.Entry) {
		migration.examine(id, e)
		f.plan.Load(id, e)
	})
	if err != nil {
		return nil, err
	}
	if err := migration.apply(f); err != nil {
		return nil, errors.Join(err, f.close())
	}
	return f, nil
}

func (f *folder) close() error {
	f.waiting.close()
	return cmp.Or(f.store.Close(), f.rounds.save(f.dir), f.changes.Close())
}

// planning gives one goroutine at a time the use of the plan.
func (f *folder) planning(use func(*plan.Plan)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	use(f.plan)
}

// commit waits for every write, and tells the plan of those that failed. Call it
// while nothing else uses the folder.
func (f *folder) commit() error {
	err := f.store.Commit()
	f.undoneMu.Lock()
	defer f.undoneMu.Unlock()
	for _, a := range f.undone {
		f.plan.Load(a.ID, a.Before)
	}
	f.undone = nil
	return err
}

func (f *folder) Entry(id state.ID) *state.Entry { return f.store.Entry(id) }

func (f *folder) Waiting(id state.ID) *plan.Offer { return &f.waiting.get(id).Offer }

// Exists takes a name that cannot be examined as free, so that writing to it
// fails with the cause.
func (f *folder) Exists(name string) bool {
	_, err := f.dir.Lstat(name)
	return err == nil
}

func (f *folder) Intact(file state.File) bool {
	info, err := f.dir.Lstat(file.Name)
	return err == nil && (store.Untouched(file, info) || f.store.Read(file) != nil)
}

func (f *folder) Replaced(file state.File) bool {
	info, err := f.dir.Lstat(file.Name)
	if err != nil || store.Untouched(file, info) {
		return false
	}
	record := f.parse(file.Name, info)
	return record != nil && record.Identifier != file.Identifier
}

// parse returns the record in a file, or nil if there is none.
func (f *folder) parse(name string, info fs.FileInfo) *iso.Record {
	const largest = 1 << 30
	if !info.Mode().IsRegular() || info.Size() > largest {
		return nil
	}
	data, err := f.dir.ReadFile(name)
	if err != nil {
		return nil
	}
	record, _ := iso.Parse(data, 0)
	return record
}

// isAsRecorded reports whether a listed record's file needs no restoring.
func (f *folder) isAsRecorded(it *item) bool {
	e := it.Entry
	info, err := f.dir.Lstat(e.Name)
	if err != nil || store.Untouched(e.File, info) {
		return err == nil
	}
	// A copy of the folder has other times, and the same bytes.
	if f.store.Read(e.File) == nil {
		return false
	}
	e.ModTime = info.ModTime().UnixNano()
	return f.store.Submit(store.Change{ID: it.ID, Before: e, After: e}) == nil
}

func isWriteError(err error) bool {
	_, is := errors.AsType[*store.WriteError](err)
	return is
}
