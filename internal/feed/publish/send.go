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
	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/source/csw"
)

// sendAll brings the catalog up to date with the candidates.
func (r *run) sendAll(ctx context.Context) error {
	if r.target.Idle {
		return nil
	}
	return inParallel(ctx, r.to.client.Workers(), r.withoutDuplicates(), func(ctx context.Context, c candidate) error {
		change, err := r.send(ctx, c)
		if change.Action != "" {
			r.tell(change)
		}
		return err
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

// send returns no action for a record that is unchanged or has been reported as
// failed, and an error only if the run must stop.
func (r *run) send(ctx context.Context, c candidate) (Change, error) {
	f := r.reader.File(c.file)
	record, data, err := f.Read()
	if err == nil && keyOf(record.Identifier) != c.key {
		err = errors.New("the file's identifier changed during the run")
	}
	if err != nil {
		r.fail(c.file, "", err)
		return Change{}, nil
	}
	sent := entry{
		Identifier: record.Identifier, Parent: record.Parent,
		File: c.file, stamp: stampOf(f), Sum: digest.Bytes(data), sharing: r.target.sharing(),
	}
	before, err := r.state.get(c.key)
	switch {
	case err != nil:
		return Change{}, err
	case r.upToDate(before) && before.Sum == sent.Sum:
		return Change{}, r.keep(*before, f)
	case r.target.DryRun:
		r.state.advance(c.key, current)
		return Change{Action: expectedAction(before), File: c.file, Identifier: record.Identifier}, nil
	}
	if err := r.noteAttempt(sent, before); err != nil {
		return Change{}, err
	}
	action, failure := r.put(ctx, record, before)
	if before == nil && storedNothing(failure) { // a record of that identifier would be someone else's
		err = r.state.forget(record.Identifier)
	}
	if err := cmp.Or(r.recordFailure(ctx, c.file, record.Identifier, failure), err); err != nil || failure != nil {
		return Change{}, err
	}
	err = r.state.note(sent)
	r.state.advance(c.key, current)
	return Change{Action: action, File: c.file, Identifier: record.Identifier}, err
}

// noteAttempt makes it durable that a record is about to be sent. If the reply never
// comes, the next run sends it again or, if its file has gone, withdraws it.
func (r *run) noteAttempt(attempt entry, before *entry) error {
	attempt.Sum, attempt.Unconfirmed = digest.Sum{}, !before.accepted()
	if before != nil {
		attempt.Parent, attempt.sharing = before.Parent, before.sharing
	}
	if err := r.state.note(attempt); err != nil {
		return err
	}
	r.state.advance(keyOf(attempt.Identifier), inPlace)
	return r.state.flush()
}

// storedNothing reports whether a failure shows that the catalog did not act.
func storedNothing(err error) bool {
	return isFatal(err) || csw.Refused(err) && fetch.Status(err) != http.StatusInternalServerError
}

func (r *run) put(ctx context.Context, record *iso.Record, before *entry) (Action, error) {
	if r.target.Kind == GeoNetwork { // which knows no gmi root
		converted, removed, err := record.ToGMD()
		if err != nil {
			return "", err
		}
		if record = converted; len(removed) > 0 {
			r.notice("GeoNetwork has no place for what ISO 19115-2 adds, so records were sent without their gmi elements")
		}
	}
	return r.to.put(ctx, record, before)
}

func expectedAction(before *entry) Action {
	if !before.accepted() {
		return Inserted
	}
	return Updated
}
