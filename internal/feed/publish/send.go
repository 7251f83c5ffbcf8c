package publish

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/memory"
	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/record/rules"
	"github.com/harvest/harvest/internal/source/csw"
)

// sendAll brings the catalog up to date with the candidates.
func (r *run) sendAll(ctx context.Context) error {
	if r.target.Idle {
		return nil
	}
	if r.gateErr != nil && len(r.candidates) > 0 {
		return fmt.Errorf("nothing was sent, as the check could not run: %w", r.gateErr)
	}
	workers := r.to.client.Workers()
	return inParallel(ctx, workers, r.batches(r.withoutDuplicates(), workers), func(ctx context.Context, batch []candidate) error {
		return r.send(ctx, batch, changed)
	})
}

// withoutDuplicates returns the candidates to send and reports the others. Of several
// files with one identifier, only the one that it was published from is sent.
func (r *run) withoutDuplicates() []candidate {
	all := r.candidates
	slices.SortFunc(all, func(a, b candidate) int {
		return cmp.Or(bytes.Compare(a.key[:], b.key[:]), strings.Compare(a.file, b.file))
	})
	unique := make([]candidate, 0, len(all))
	for i, c := range all {
		if other := r.duplicateOf(c, all[max(i-1, 0):min(i+2, len(all))]); other == "" {
			unique = append(unique, c)
		} else if record, _, err := r.reader.File(c.file).Read(); err != nil {
			r.fail(c.file, "", err)
		} else {
			r.fail(c.file, record.Identifier, fmt.Errorf("not sent, as %s has the same identifier; give each record its own", other))
		}
	}
	r.candidates = nil
	return unique
}

// duplicateOf names a file that keeps c from being sent, if there is one.
func (r *run) duplicateOf(c candidate, neighbours []candidate) string {
	e, _ := r.state.get(c.key) // send will meet the same error
	if e != nil && e.File == c.file {
		return ""
	} else if e != nil && (r.state.progress(c.key) >= inPlace || r.hasFailed(e.File)) {
		return e.File
	}
	for _, other := range neighbours {
		if other.key == c.key && other.file != c.file {
			return other.file
		}
	}
	return ""
}

// occasion is why a record is sent.
type occasion int

const (
	changed occasion = iota
	// restoring puts back what the catalog had a moment ago. That is no change to
	// report, nor one for the gate to stop.
	restoring
)

// outgoing is a record on its way to the catalog.
type outgoing struct {
	record    *iso.Record // as the catalog needs it
	sent      entry       // the state's line once it is stored
	before    *entry      // nil unless this folder has sent its identifier
	occasion  occasion
	hasErrors bool

	likelyThere bool // the catalog has some version of it
	mayBeStored bool // a request with it has gone out, and is not known to have done nothing
}

// send reports what becomes of each candidate, and returns an error only if the run must stop.
func (r *run) send(ctx context.Context, batch []candidate, why occasion) error {
	claim := memory.Files.Claim()
	defer claim.Release()
	var records []*outgoing
	for _, c := range batch {
		o, err := r.load(c, why, claim)
		switch {
		case o != nil && r.target.DryRun:
			r.delivered(o, expectedAction(o.before))
		case o != nil:
			records, err = append(records, o), r.noteAttempt(o.sent, o.before)
		}
		if err != nil {
			return err
		}
	}
	if len(records) == 0 {
		return nil
	}
	if err := r.state.flush(); err != nil {
		return err
	}
	err := r.store(ctx, records)
	for _, o := range records {
		if o.before == nil && !o.mayBeStored { // a record of that identifier would be someone else's
			err = cmp.Or(err, r.state.forget(o.sent.Identifier))
		}
	}
	return err
}

// load returns nil for a record that is unchanged, or that it has reported as not to be sent.
func (r *run) load(c candidate, why occasion, claim *memory.Claim) (*outgoing, error) {
	f := r.reader.File(c.file).Under(claim)
	record, data, err := f.Read()
	if err == nil && keyOf(record.Identifier) != c.key {
		err = errors.New("the file's identifier changed during the run")
	}
	if err != nil {
		r.fail(c.file, "", err)
		return nil, nil
	}
	o := &outgoing{occasion: why, sent: entry{
		Identifier: record.Identifier, Parent: record.Parent,
		File: c.file, stamp: stampOf(f), Sum: digest.Bytes(data), sharing: r.target.sharing(),
	}}
	o.before, err = r.state.get(c.key)
	switch cause, stopped := r.stopped[c.file]; {
	case err != nil:
		return nil, err
	case r.upToDate(o.before) && o.before.Sum == o.sent.Sum:
		return nil, r.keep(*o.before, f)
	case stopped && why == changed:
		r.tell(Change{Action: Withheld, File: c.file, Identifier: record.Identifier, Cause: cause})
		return nil, nil
	}
	var notice string
	if o.record, notice, err = r.to.prepare(record); err != nil {
		r.fail(c.file, record.Identifier, err)
		return nil, nil
	} else if notice != "" {
		r.notice(notice)
	}
	o.likelyThere = o.before.accepted()
	o.hasErrors = r.target.Gate == nil && slices.ContainsFunc(rules.Judge(record), func(f rules.Finding) bool { return f.Severity == rules.Error })
	return o, nil
}

func (r *run) storeOne(ctx context.Context, o *outgoing) error {
	action, failure := r.to.put(ctx, o)
	// A record that is refused now was refused in any batch before.
	o.mayBeStored = !storedNothing(failure) || o.mayBeStored && isFatal(failure)
	return r.settle(ctx, o, action, failure)
}

// settle notes and reports the catalog's last word on a record.
func (r *run) settle(ctx context.Context, o *outgoing, action Action, failure error) error {
	if err := r.recordFailure(ctx, o.sent.File, o.sent.Identifier, failure); err != nil || failure != nil {
		return err
	}
	err := r.state.note(o.sent)
	r.delivered(o, action)
	return err
}

func (r *run) delivered(o *outgoing, action Action) {
	if r.state.advance(keyOf(o.sent.Identifier), current); o.occasion == changed {
		r.tell(Change{Action: action, File: o.sent.File, Identifier: o.sent.Identifier})
		r.mu.Lock()
		defer r.mu.Unlock()
		if o.hasErrors {
			r.report.WithErrors++
		}
	}
}

// noteAttempt notes that a record is about to be sent, which must be flushed first. If the
// reply never comes, the next run sends it again or, if its file has gone, withdraws it.
func (r *run) noteAttempt(attempt entry, before *entry) error {
	attempt.Sum, attempt.Unconfirmed = digest.Sum{}, !before.accepted()
	if before != nil {
		attempt.Parent, attempt.sharing = before.Parent, before.sharing
	}
	if err := r.state.note(attempt); err != nil {
		return err
	}
	r.state.advance(keyOf(attempt.Identifier), inPlace)
	return nil
}

// storedNothing reports whether a failure shows that the catalog did not act.
func storedNothing(err error) bool {
	return isFatal(err) || csw.Refused(err) && fetch.Status(err) != http.StatusInternalServerError
}

func expectedAction(before *entry) Action {
	if !before.accepted() {
		return Inserted
	}
	return Updated
}
