package publish

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/harvest/harvest/internal/mirror/changelog"
	"github.com/harvest/harvest/internal/mirror/digest"
)

const (
	// lookupSize is how many records one request asks about. pycsw binds a variable
	// for each, and SQLite may allow only 999.
	lookupSize = 500
	// verifyWithin is how long a record may go without being verified.
	verifyWithin = 30 * 24 * time.Hour
)

// round is how far verification has come through the records, which it takes in
// the order of their keys, over and over.
type round struct {
	Last digest.Sum `json:"last"`
	Time time.Time  `json:"time"`
}

// due returns how many of n records must be verified now, for the round to end in time.
func (at round) due(n int) int {
	var share float64
	if !at.Time.IsZero() {
		share = min(float64(time.Since(at.Time))/float64(verifyWithin), 1)
	}
	return min(max(int(math.Ceil(share*float64(n))), lookupSize), n)
}

// verify asks the catalog about the next sample of the records that it should hold,
// and about all if it has lost any. Those that it has lost become candidates. If the
// catalog does not tell, that is a problem, and the sample stays due.
func (r *run) verify(ctx context.Context) error {
	keys := r.state.keysAfter(r.round.Last)
	if !r.sends() || r.target.Full || len(keys) == 0 {
		return nil
	}
	due := r.round.due(len(keys))
	untold, err := r.verifyEach(ctx, keys[:due])
	if err == nil && untold == nil && r.report.Lost > 0 {
		untold, err = r.verifyEach(ctx, keys[due:])
	}
	switch {
	case err != nil:
		return err
	case isFatal(untold) || ctx.Err() != nil:
		return cmp.Or(context.Cause(ctx), untold)
	case untold != nil:
		r.report.Problems = append(r.report.Problems, "could not tell whether the catalog still has its records: "+r.cause(untold))
	default:
		r.round = round{keys[due-1], now()}
	}
	return nil
}

// verifyEach makes one request at a time, to spare the catalog. It stops
// at the first that fails, and returns the catalog's error apart from the state's.
func (r *run) verifyEach(ctx context.Context, keys []digest.Sum) (untold, err error) {
	for batch := range slices.Chunk(keys, lookupSize) {
		var identifiers []string
		for _, key := range batch {
			e, err := r.state.get(key)
			if err != nil {
				return nil, err
			} else if !e.Sum.IsZero() { // any other is to be sent anyway
				identifiers = append(identifiers, e.Identifier)
			}
		}
		lost, untold := lacking(ctx, r.to, identifiers)
		if untold != nil {
			return untold, nil
		}
		r.report.Verified += len(identifiers)
		for _, identifier := range lost {
			if err := r.markLost(keyOf(identifier)); err != nil {
				return nil, err
			}
		}
	}
	return nil, nil
}

// lacking returns the identifiers that a catalog has no record for. As a reply may be
// capped in silence, only one that has none of those asked for shows them to be absent.
func lacking(ctx context.Context, c catalog, identifiers []string) ([]string, error) {
	for len(identifiers) > 0 {
		held, err := c.find(ctx, identifiers)
		if err != nil || len(held) == 0 {
			return identifiers, err
		}
		rest := slices.DeleteFunc(slices.Clone(identifiers), func(id string) bool { return slices.Contains(held, id) })
		if len(rest) == len(identifiers) {
			return nil, fmt.Errorf("the catalog answers with records that were not asked for, such as %.100q", held[0])
		}
		identifiers = rest
	}
	return nil, nil
}

func (r *run) markLost(key digest.Sum) error {
	e, err := r.state.get(key)
	if err != nil {
		return err
	}
	r.report.Lost++
	r.log(changelog.Lost, e.File, e.Identifier, "")
	r.sendAgain(e)
	e.Sum, e.Unconfirmed = digest.Sum{}, true
	return r.state.note(*e)
}

// sendAgain makes a candidate of a record that the survey took for unchanged.
func (r *run) sendAgain(e *entry) {
	if key := keyOf(e.Identifier); r.state.progress(key) == current {
		r.state.reset(key)
		r.report.Unchanged--
		r.candidates = append(r.candidates, newCandidate(e.File, e.Identifier, e.Size))
	}
}
