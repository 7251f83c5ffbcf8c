// Package downloader mirrors a source of ISO records into a folder. Each record
// is fetched, checked, modified, named and written; what has not changed is left
// alone, and no failure damages what is there.
package downloader

import (
	"context"
	"time"

	"github.com/harvest/harvest/collectors"
)

// The defaults of [XmlDownloader.MaxAge] and [XmlDownloader.PruneDelay].
const (
	DefaultMaxAge     = 7 * 24 * time.Hour
	DefaultPruneDelay = 3 * 24 * time.Hour
)

// XmlDownloader harvests into one folder. Only Dir is required.
type XmlDownloader struct {
	// Dir is the output folder. It is created if need be, and keeps its state
	// in Dir/.harvest.
	Dir string
	// Name identifies the source among those that share Dir. The default comes
	// from the collector's URLs.
	Name string
	// Replaces names earlier sources in Dir whose files become this one's, as
	// after a change of Name or URL.
	Replaces []string

	// Modifiers run on each record in order, and then Namer names it; nil means
	// Ref.FileName. They are called from several goroutines at once.
	Modifiers []Modifier
	Namer     Namer
	// Revision stands for those functions that are not [Modifier.Named], and
	// must change whenever they do. Without it, nothing tells whether they would
	// still give the same result, so every record is fetched on every run.
	Revision string

	Network collectors.Network
	// Limit, if positive, stops the listing after that many records.
	Limit int
	// MaxTime, if positive, stops the harvest after that long. What has arrived is
	// kept, nothing is pruned, and the next run with a MaxTime goes on from there.
	MaxTime time.Duration

	// Full fetches every record, even if the listing shows it unchanged.
	Full bool
	// MaxAge is how long such a record may go without being fetched. Each run
	// fetches its share of them.
	MaxAge time.Duration

	// Prune removes the files of records that have left the source or are now
	// dropped, after a complete listing. It refuses an empty listing, and the
	// loss of more than half of over ten records, unless ForcePrune is set.
	// PruneExcluded also removes those outside the filters. Either implies Prune.
	Prune, PruneExcluded, ForcePrune bool
	// PruneDelay is how long a record must have been missing before it is pruned,
	// when more than five are. A negative delay does not wait, nor does ForcePrune.
	PruneDelay time.Duration
	// Index writes index.html for catalogs that harvest the folder over the
	// web. Once it is there, every run keeps it up to date.
	Index bool
	// DryRun fetches and reports as usual, and writes nothing.
	DryRun bool
	// Preview, in a dry run, names an empty folder outside Dir. It gets each record
	// that would be written, and an empty file for each that would be removed.
	Preview string

	// OnEvent is told what happened to each record, OnDecision what the collector
	// kept and left out, and OnListed how many records the listing had when it
	// ended. Within one run they are never called concurrently, and a slow one
	// holds the run back.
	OnEvent    func(Event)
	OnDecision func(collectors.Decision)
	OnListed   func(records int)
}

// Run harvests source. The report is never nil. The error is nil only if the
// run was [Complete], and matches [ErrPartial] if it was [Partial].
func (d XmlDownloader) Run(ctx context.Context, source collectors.Collector) (*Report, error) {
	report := RunAll(ctx, Task{Downloader: d, Source: source})[0]
	return report, report.Err
}

// Task is one source and what to do with it.
type Task struct {
	Downloader XmlDownloader
	Source     collectors.Collector
	// List, if set, is given each record's Ref, and nothing is downloaded or
	// written. An error from it ends the task.
	List func(collectors.Ref) error
}
