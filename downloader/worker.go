package downloader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/plan"
	"github.com/harvest/harvest/internal/mirror/state"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/record/pattern"
)

// worker takes records from the server to the folder. It is safe for concurrent use.
type worker struct {
	*run
	// modifying bounds the trees and programs alive at once, however many hosts there are.
	modifying chan struct{}

	loadedRecords, loadedBytes atomic.Int64
}

func newWorker(r *run) *worker {
	return &worker{run: r, modifying: make(chan struct{}, 2*max(runtime.GOMAXPROCS(0), 4))}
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
	return w.modify(ctx, it, content, collectors.Validators{})
}

func (w *worker) download(ctx context.Context, it *item) (differs bool) {
	var known collectors.Validators
	if it.Current {
		known = collectors.Validators{ETag: it.Entry.ETag, LastModified: it.Entry.LastModified}
	}
	var content *iso.Record
	validators, err := w.session.Obtain(ctx, it.ref, known, func(body []byte) (err error) {
		content, err = iso.Parse(body, w.Network.MaxXMLDepth)
		return err
	})
	switch {
	case errors.Is(err, collectors.ErrNotModified):
		w.keep(it)
		return false
	case err != nil:
		return w.fail(ctx, it, err)
	}
	return w.modify(ctx, it, content, validators)
}

// keep reports a record as it stands.
func (w *worker) keep(it *item) {
	event := asItStands(it.Entry)
	event.URL = it.ref.URL
	w.happened(event)
}

// modify takes a record through the chain, and offers the result to the folder.
func (w *worker) modify(ctx context.Context, it *item, content *iso.Record, validators collectors.Validators) (differs bool) {
	record := newRecord(ctx, it.ref, content)
	record.Content, record.Loader, record.Obtain = nil, nil, nil
	record.FileName = cmp.Or(record.FileName, digest.Strings(record.Key).String())

	w.modifying <- struct{}{}
	name, err := w.chain.apply(record)
	<-w.modifying
	if len(record.notes) > 0 {
		w.noted(record.notes)
	}

	old := it.Entry
	result := &finished{Offer: plan.Offer{Entry: *it.seen}, OriginalIdentifier: content.Identifier, Stamp: record.stamp, content: record.content}
	result.Checked, result.ETag, result.LastModified = time.Now().UnixMicro(), validators.ETag, validators.LastModified
	if drop, ok := errors.AsType[*DropError](err); ok {
		var a plan.Action
		result.WhyDropped = state.Drop{Step: record.step, Reason: drop.Reason}
		w.folder.planning(func(p *plan.Plan) { a = p.Dropped(w.source, it.ID, old, &result.Offer) })
		w.folder.carryOut(a, result)
		return old == nil || old.Dropped == nil
	} else if err != nil {
		return w.fail(ctx, it, err)
	}

	result.File = state.File{Name: name, Identifier: record.content.Identifier, Fingerprint: fingerprint(content, record, w.source.Chain)}
	if record.unique != "" {
		result.Unique, result.WhyDropped = digest.Strings(record.unique), state.Drop{Step: record.uniqueStep, Reason: plan.DuplicateReason}
	}
	w.folder.offer(w.source, it, result, content.NcISO)
	if old != nil && old.Dropped != nil {
		return old.Unique.IsZero() || old.Unique != result.Unique
	}
	return old == nil || old.Fingerprint != result.Fingerprint
}

// fail reports a record's failure, unless the run's end caused it. A record that
// cannot be had is not known to differ.
func (w *worker) fail(ctx context.Context, it *item, err error) (differs bool) {
	if slow, ok := errors.AsType[*pattern.SlowError](err); ok { // it would cost as much on every record
		w.abort(fmt.Errorf("%s: %w", it.ref.URL, slow))
	} else if ctx.Err() == nil {
		w.folder.planning(func(p *plan.Plan) { p.Failed(w.source, it.ID) })
		w.failed(it.ref.URL, it.Entry, err)
	}
	return false
}
