package downloader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/memory"
	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/plan"
	"github.com/harvest/harvest/internal/mirror/state"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/record/pattern"
	"github.com/harvest/harvest/internal/record/xmlscan"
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
func (w *worker) fetch(items []*item) (differs bool) {
	for len(items) > 0 && w.mayGoOn() {
		n := 1
		switch first := items[0]; {
		case first.ref.Content != nil:
			differs = w.accept(first, collectors.Loaded{Content: first.ref.Content})
		case first.ref.Loader == nil:
			differs = w.download(first)
		default:
			n = min(len(items), w.loadSize())
			differs = w.load(items[:n]) || differs
		}
		items = items[n:]
	}
	if len(items) > 0 {
		w.progress.leaveUndone(items[0].place)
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

// load handles a batch. Records that find no room in memory are asked for again in
// halves, and at last one by one, each in its turn.
func (w *worker) load(items []*item) (differs bool) {
	claim := memory.Replies.Tentative()
	var again []*item
	for it, loaded := range w.ask(items, claim) {
		if loaded.Err != nil && claim.Refused() {
			again = append(again, it)
		} else {
			differs = w.accept(it, loaded) || differs
		}
	}
	claim.Release()
	if len(again) == 1 {
		return w.loadInTurn(again) || differs
	}
	for half := range slices.Chunk(again, max((len(again)+1)/2, 1)) {
		differs = w.load(half) || differs
	}
	return differs
}

func (w *worker) loadInTurn(one []*item) (differs bool) {
	claim := memory.Replies.Tentative()
	defer claim.Release()
	if err := claim.TakeTurn(w.ctx); err != nil {
		return w.fail(one[0], err)
	}
	for it, loaded := range w.ask(one, claim) {
		differs = w.acceptUnder(claim, it, loaded)
	}
	return differs
}

// ask returns what the Loader gives for each item, and keeps none that has been passed on.
func (w *worker) ask(items []*item, claim *memory.Claim) iter.Seq2[*item, collectors.Loaded] {
	refs := make([]collectors.Ref, len(items))
	for i, it := range items {
		refs[i], it.requested = it.ref, time.Now()
	}
	results := refs[0].Loader.Load(memory.With(w.ctx, claim), refs)
	return func(yield func(*item, collectors.Loaded) bool) {
		for i, it := range items {
			loaded := collectors.Loaded{Err: errors.New("the loader gave no result")}
			if i < len(results) {
				loaded, results[i] = results[i], collectors.Loaded{}
			}
			w.loadedBytes.Add(int64(len(loaded.Content)))
			w.loadedRecords.Add(1)
			if !yield(it, loaded) {
				return
			}
		}
	}
}

func (w *worker) accept(it *item, loaded collectors.Loaded) (differs bool) {
	claim := memory.Replies.Claim()
	defer claim.Release()
	return w.acceptUnder(claim, it, loaded)
}

func (w *worker) acceptUnder(claim *memory.Claim, it *item, loaded collectors.Loaded) (differs bool) {
	if err := cmp.Or(loaded.Err, claim.Reserve(w.ctx, memory.ToEdit(loaded.Content))); err != nil {
		return w.fail(it, err)
	}
	content, err := w.parse(loaded.Content)
	if err != nil {
		return w.fail(it, err)
	}
	return w.modify(it, content, collectors.Validators{})
}

// parse also holds a record that grows in conversion to the size limit, as its file will be.
func (w *worker) parse(body []byte) (*iso.Record, error) {
	const maxGrowth = 3
	if limit := w.session.Network().MaxRecordSize; maxGrowth*int64(len(body)) > limit {
		text, err := xmlscan.ToUTF8(body)
		if err != nil {
			return nil, err
		} else if int64(len(text)) > max(limit, int64(len(body))) {
			return nil, fmt.Errorf("as UTF-8, %w", &fetch.TooLargeError{Limit: limit, Flag: "--max-record-size"})
		}
		body = text
	}
	return iso.Parse(body, w.Network.MaxXMLDepth)
}

func (w *worker) download(it *item) (differs bool) {
	it.requested = time.Now()
	var known collectors.Validators
	if it.Current {
		known = collectors.Validators{ETag: it.Entry.ETag, LastModified: it.Entry.LastModified}
	}
	claim := memory.Replies.Claim()
	defer claim.Release()
	var content *iso.Record
	validators, err := w.session.Obtain(memory.With(w.ctx, claim), it.ref, known, func(body []byte) (err error) {
		content, err = w.parse(body)
		return err
	})
	switch {
	case errors.Is(err, collectors.ErrNotModified):
		if w.MaxTime > 0 {
			w.asked(it)
		}
		w.keep(it)
		return false
	case w.skipNotISO(it, validators, err):
		return false
	case err != nil:
		return w.fail(it, err)
	}
	return w.modify(it, content, validators)
}

// keep reports a record as it stands.
func (w *worker) keep(it *item) {
	event := asItStands(it.Entry)
	event.URL = it.ref.URL
	w.happened(event)
}

// modify takes a record through the chain, and offers the result to the folder.
func (w *worker) modify(it *item, content *iso.Record, validators collectors.Validators) (differs bool) {
	record := newRecord(w.ctx, it.ref, content)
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
	result.Checked, result.ETag, result.LastModified = now().UnixMicro(), validators.ETag, validators.LastModified
	if drop, ok := errors.AsType[*DropError](err); ok {
		var a plan.Action
		result.WhyDropped = state.Drop{Step: record.step, Reason: drop.Reason}
		w.folder.planning(func(p *plan.Plan) { a = p.Dropped(w.source, it.ID, old, &result.Offer) })
		w.folder.carryOut(a, result)
		return old == nil || old.Dropped == nil
	} else if err != nil {
		return w.fail(it, err)
	}

	result.File = state.File{Name: name, Identifier: record.content.Identifier}
	result.Fingerprint, result.Verbatim = fingerprint(content, record, w.source.Chain, old)
	if record.unique != "" {
		result.Unique, result.WhyDropped = digest.Strings(record.unique), state.Drop{Step: record.uniqueStep, Reason: plan.DuplicateReason}
	}
	w.folder.offer(w.source, it, result, content.MovesDates())
	if old != nil && old.Dropped != nil {
		return old.Unique.IsZero() || old.Unique != result.Unique
	}
	return old == nil || old.Fingerprint != result.Fingerprint
}

// fail reports a record's failure, unless the run's end caused it. A record that
// cannot be had is not known to differ.
func (w *worker) fail(it *item, err error) (differs bool) {
	if slow, ok := errors.AsType[*pattern.SlowError](err); ok { // it would cost as much on every record
		w.abort(fmt.Errorf("%s: %w", it.ref.URL, slow))
		return false
	}
	if w.mayGoOn() {
		w.failed(it.ref.URL, it.Entry, err)
	} else if w.progress.leaveUndone(it.place); time.Since(it.requested) < w.MaxTime/2 {
		return false // it was only under way, which says nothing against it
	}
	w.folder.planning(func(p *plan.Plan) { p.Failed(w.source, it.ID) })
	// One that is already last stays so, even if its host was given up before its turn.
	if fetch.TimedOut(err) || it.place == notPlaced || context.Cause(w.ctx) == errOutOfTime {
		w.asked(it)
	}
	return false
}

// asked lets later runs know that a record has had its turn.
func (w *worker) asked(it *item) {
	w.folder.planning(func(p *plan.Plan) { p.Asked(w.source, it.ID, now()) })
}
