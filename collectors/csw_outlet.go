package collectors

import (
	"context"
	"errors"
	"iter"
)

// cswGroup is the [Ref.Group] of every record of a CSW or GeoNetwork.
const cswGroup = "catalog"

// cswOutlet hands what a CSW or GeoNetwork lists to the caller's loop.
type cswOutlet struct {
	session *Session
	url     string // of the catalog
	yield   func(Ref, error) bool
	closed  bool

	wantsOne bool // the source is one record's URL, and nothing is known of it yet
}

// cswCollect runs list, and ends a cancelled listing with the context's error
// in place of all the failures that cancelling causes.
func cswCollect(ctx context.Context, session *Session, list func(*cswOutlet) error) iter.Seq2[Ref, error] {
	return func(yield func(Ref, error) bool) {
		out := &cswOutlet{session: session}
		out.yield = func(ref Ref, err error) bool {
			if ctx.Err() != nil {
				return false
			}
			out.closed = !yield(ref, err)
			return !out.closed
		}
		err := list(out)
		if err == nil && out.wantsOne {
			err = errors.New("the catalog has no such record; if it is private, sign in with --user")
		}
		if err != nil && !out.closed {
			out.fail(err)
		}
		if ctx.Err() != nil && !out.closed {
			yield(Ref{}, context.Cause(ctx))
		}
	}
}

func (o *cswOutlet) fail(err error) (more bool) {
	o.wantsOne = false
	return o.yield(Ref{}, errorAt(o.url, o.session.client.Scrub(err)))
}

// offer yields ref if it passes the filter. After an error, more is false.
func (o *cswOutlet) offer(ref Ref, filter filter) (more bool) {
	verdict, reason, err := filter.judge(ref.ID, ref.Modified)
	if err != nil {
		o.fail(err)
		return false
	}
	o.decide(Decision{Verdict: verdict, Reason: reason, Subject: ref.ID, Key: ref.Key})
	ref.Group = cswGroup
	return verdict != Kept || o.yield(ref, nil)
}

func (o *cswOutlet) decide(record Decision) {
	o.wantsOne = false
	o.session.decide(record)
}

// searched says that the server left out whatever does not meet the criteria.
func (o *cswOutlet) searched(criteria string) {
	if criteria != "" {
		o.decide(Decision{Verdict: Searched, Reason: criteria, Subject: o.url, Branch: true, Key: cswGroup})
	}
}

func (o *cswOutlet) notice(text string) {
	o.session.decide(Decision{Verdict: Notice, Reason: text, Subject: o.url})
}
