package publish

import (
	"cmp"
	"context"
	"slices"
)

// A batcher is a catalog that may take several records in one request.
type batcher interface {
	// takesBatches returns an error only if the run must stop.
	takesBatches(ctx context.Context) (bool, error)
	// putAll inserts or updates all of the records, or fails. After a failure any
	// of them may have been stored.
	putAll(ctx context.Context, action Action, records []*outgoing) error
}

const (
	// A batch is what one worker reads and journals at a time.
	maxBatchRecords = 50
	maxBatchBytes   = 4 << 20
	// maxRequestBytes of records fit, with their envelope, into nginx's default of 1 MiB.
	maxRequestBytes = 1_000_000
	// splitInto parts a failed request's records, down to single ones in two steps.
	splitInto = 8
)

// batches shares the candidates out among the workers.
func (r *run) batches(candidates []candidate, workers int) [][]candidate {
	count := 1
	if _, batches := r.to.catalog.(batcher); batches {
		count = min(ceilDiv(len(candidates), workers), maxBatchRecords)
	}
	return cut(candidates, count, maxBatchBytes, func(c candidate) int { return int(c.size) })
}

// cut divides items into runs of at most count and of at most size bytes. An item
// that is larger stands alone.
func cut[T any](items []T, count, size int, sizeOf func(T) int) (runs [][]T) {
	for len(items) > 0 {
		n, total := 1, sizeOf(items[0])
		for ; n < min(count, len(items)) && total+sizeOf(items[n]) <= size; n++ {
			total += sizeOf(items[n])
		}
		runs, items = append(runs, items[:n:n]), items[n:]
	}
	return runs
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// store settles each record, and returns an error only if the run must stop.
//
// It first asks which of the new records the catalog has. That spares a failed Insert
// for each, and if one fails all the same, those that have appeared are the ones stored.
func (r *run) store(ctx context.Context, records []*outgoing) error {
	if len(records) == 1 {
		return r.storeOne(ctx, records[0])
	}
	count := len(records)
	if works, err := r.to.catalog.(batcher).takesBatches(ctx); err != nil {
		return err
	} else if !works {
		count = 1
	}
	known, fresh := partition(records, func(o *outgoing) bool { return o.likelyThere })
	there, absent, err := r.lookUp(ctx, fresh)
	if isFatal(err) {
		return err
	}
	for _, o := range there {
		o.likelyThere = true
	}
	if err := r.storeInParts(ctx, Updated, append(known, there...), count); err != nil {
		return err
	}
	if err != nil {
		count = 1
	}
	return r.storeInParts(ctx, Inserted, absent, count)
}

func (r *run) storeInParts(ctx context.Context, action Action, records []*outgoing, count int) error {
	for _, part := range cut(records, count, maxRequestBytes, func(o *outgoing) int { return len(o.record.Bytes) }) {
		if err := r.storeTogether(ctx, action, part); err != nil {
			return err
		}
	}
	return nil
}

// storeTogether makes one request of the records. If that fails it narrows down, so
// that a record fails only by a request of its own.
func (r *run) storeTogether(ctx context.Context, action Action, records []*outgoing) error {
	if len(records) == 1 {
		return r.storeOne(ctx, records[0])
	}
	failure := r.to.catalog.(batcher).putAll(ctx, action, records)
	if isFatal(failure) {
		return failure
	}
	for _, o := range records {
		o.mayBeStored = true
	}
	switch {
	case failure == nil:
		return r.settleAll(ctx, records, action)
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case action == Inserted:
		return r.resumeInsert(ctx, records)
	}
	return r.storeInParts(ctx, action, records, ceilDiv(len(records), splitInto))
}

// resumeInsert follows a failed Insert of records that the catalog did not have.
func (r *run) resumeInsert(ctx context.Context, records []*outgoing) error {
	stored, rest, err := r.lookUp(ctx, records)
	switch {
	case isFatal(err):
		return err
	case err != nil:
		return r.storeInParts(ctx, Inserted, records, 1)
	case len(stored) == 0:
		return r.storeInParts(ctx, Inserted, records, ceilDiv(len(records), splitInto))
	}
	if err := r.settleAll(ctx, stored, Inserted); err != nil || len(rest) == 0 {
		return err
	}
	if err := r.storeOne(ctx, rest[0]); err != nil { // where it stopped
		return err
	}
	return r.storeInParts(ctx, Inserted, rest[1:], len(rest))
}

func (r *run) settleAll(ctx context.Context, stored []*outgoing, action Action) (err error) {
	for _, o := range stored {
		err = cmp.Or(err, r.settle(ctx, o, action, nil))
	}
	return err
}

// lookUp tells the records that the catalog has from the others. With an error, all are others.
func (r *run) lookUp(ctx context.Context, records []*outgoing) (there, others []*outgoing, err error) {
	var identifiers []string
	for _, o := range records {
		identifiers = append(identifiers, o.record.Identifier)
	}
	absent, err := lacking(ctx, r.to, identifiers)
	there, others = partition(records, func(o *outgoing) bool { return err == nil && !slices.Contains(absent, o.record.Identifier) })
	return there, others, err
}

func partition[T any](items []T, test func(T) bool) (pass, fail []T) {
	for _, item := range items {
		if test(item) {
			pass = append(pass, item)
		} else {
			fail = append(fail, item)
		}
	}
	return pass, fail
}
