package downloader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/folder"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/record/pattern"
)

// worker takes records from the server to the folder. It is safe for concurrent use.
type worker struct {
	*run
	stop func(error) // ends the run
	// modifying bounds the trees and programs alive at once, however many hosts there are.
	modifying chan struct{}

	loadedRecords, loadedBytes atomic.Int64
}

func newWorker(r *run, stop func(error)) *worker {
	return &worker{run: r, stop: stop, modifying: make(chan struct{}, 2*max(runtime.GOMAXPROCS(0), 4))}
}

// fetch handles one record, or a batch with one Loader. It reports whether any
// differs from what the folder had.
func (w *worker) fetch(ctx context.Context, items []*item) (differs bool) {
	if ctx.Err() != nil {
		return false
	}
	if first := items[0]; first.ref.Content != nil {
		return w.accept(ctx, first, collectors.Loaded{Content: first.ref.Content})
	} else if first.ref.Loader == nil {
		return w.download(ctx, first)
	}
	for len(items) > 0 && ctx.Err() == nil {
		n := min(len(items), w.loadSize())
		differs, items = w.load(ctx, items[:n]) || differs, items[n:]
	}
	return differs
}

// loadSize is how many records to load at once. A Loader returns them all
// together, so large ones go in smaller numbers, and so do the first few.
func (w *worker) loadSize() int {
	const cautious, maxBytes = 5, 16 << 20
	if records := w.loadedRecords.Load(); records > 0 {
		return int(max(maxBytes*records/(w.loadedBytes.Load()+1), 1))
	}
	return cautious
}

func (w *worker) load(ctx context.Context, items []*item) (differs bool) {
	refs := make([]collectors.Ref, len(items))
	for i, it := range items {
		refs[i] = it.ref
	}
	results := refs[0].Loader.Load(ctx, refs)
	for i, it := range items {
		loaded := collectors.Loaded{Err: errors.New("the loader gave no result")}
		if i < len(results) {
			loaded, results[i] = results[i], collectors.Loaded{}
		}
		w.loadedBytes.Add(int64(len(loaded.Content)))
		w.loadedRecords.Add(1)
		differs = w.accept(ctx, it, loaded) || differs
	}
	return differs
}

func (w *worker) accept(ctx context.Context, it *item, loaded collectors.Loaded) (differs bool) {
	if loaded.Err != nil {
		return w.fail(ctx, it, loaded.Err)
	}
	content, err := iso.Parse(loaded.Content, w.Network.MaxXMLDepth)
	if err != nil {
		return w.fail(ctx, it, err)
	}
	return w.store(ctx, it, content, collectors.Validators{})
}

func (w *worker) download(ctx context.Context, it *item) (differs bool) {
	var known collectors.Validators
	if it.current {
		known = collectors.Validators{ETag: it.Entry.ETag, LastModified: it.Entry.LastModified}
	}
	var content *iso.Record
	validators, err := w.session.Obtain(ctx, it.ref, known, func(body []byte) (err error) {
		content, err = iso.Parse(body, w.Network.MaxXMLDepth)
		return err
	})
	switch {
	case errors.Is(err, collectors.ErrNotModified):
		w.files.Keep(it.Item, it.ref.URL)
		return false
	case err != nil:
		return w.fail(ctx, it, err)
	}
	return w.store(ctx, it, content, validators)
}

func (w *worker) store(ctx context.Context, it *item, content *iso.Record, validators collectors.Validators) (differs bool) {
	origin := folder.Origin{
		URL: it.ref.URL, Listing: it.listing, Identifier: content.Identifier,
		ETag: validators.ETag, LastModified: validators.LastModified,
	}
	record := &Record{Ref: it.ref, ctx: ctx, content: content}
	record.Content, record.Loader = nil, nil
	record.FileName = cmp.Or(record.FileName, digest.Strings(record.Key).String())

	w.modifying <- struct{}{}
	name, err := w.chain.apply(record)
	<-w.modifying
	if len(record.notes) > 0 {
		w.noted(record.notes)
	}
	if drop, ok := errors.AsType[*DropError](err); ok {
		return w.files.Drop(it.Item, origin, folder.Drop{Step: record.step, Reason: drop.Reason})
	} else if err != nil {
		return w.fail(ctx, it, err)
	}

	offer := folder.Offer{
		Origin: origin, Record: record.content, Name: name, Stamp: record.stamp,
		Volatile: content.NcISO, OwnDateStamp: record.content.DateStamp != content.DateStamp,
	}
	if record.unique != "" {
		offer.Claim = digest.Strings(record.unique)
		offer.Loss = folder.Drop{Step: record.uniqueStep, Reason: "another record has the same identifier"}
	}
	if differs, err = w.files.Store(it.Item, offer); err != nil {
		return w.fail(ctx, it, err)
	}
	return differs
}

// fail reports a record's failure, unless the run's end caused it. A record that
// cannot be had is not known to differ.
func (w *worker) fail(ctx context.Context, it *item, err error) (differs bool) {
	_, cannotWrite := errors.AsType[*folder.WriteError](err)
	if slow, ok := errors.AsType[*pattern.SlowError](err); ok { // it would cost as much on every record
		w.stop(fmt.Errorf("%s: %w", it.ref.URL, slow))
	} else if cannotWrite {
		w.stop(err)
	} else if ctx.Err() == nil {
		w.files.Fail(it.Item, it.ref.URL, err)
	}
	return false
}
