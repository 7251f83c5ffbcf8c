package collectors

import (
	"cmp"
	"context"
	"errors"
	"iter"
)

// wholeSource is the [Ref.Group] of a source that has no parts.
const wholeSource = "catalog"

// outlet hands what a collector lists to the caller's loop.
type outlet struct {
	session *Session
	url     string // for errors that name none
	yield   func(Ref, error) bool
	closed  bool

	wantsOne bool // the source is one record's URL, and nothing is known of it yet
}

// collect runs list, and ends a cancelled listing with the context's error
// in place of all the failures that cancelling causes.
func collect(ctx context.Context, session *Session, list func(*outlet) error) iter.Seq2[Ref, error] {
	return func(yield func(Ref, error) bool) {
		out := &outlet{session: session}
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

func (o *outlet) fail(err error) (more bool) {
	o.wantsOne = false
	return o.yield(Ref{}, o.session.ErrorAt(o.url, err))
}

// offer yields ref if it passes the filter, whose selects are matched against
// subject. After an error, more is false.
func (o *outlet) offer(ref Ref, subject string, filter Filter) (more bool) {
	decision, err := filter.Decide(ref, subject)
	if err != nil {
		o.fail(err)
		return false
	}
	o.decide(decision)
	ref.Group = cmp.Or(ref.Group, wholeSource)
	return decision.Verdict != Kept || o.yield(ref, nil)
}

func (o *outlet) decide(record Decision) {
	o.wantsOne = false
	o.session.Report(record)
}

// searched says that the server left out whatever does not meet the criteria.
func (o *outlet) searched(criteria string) {
	if criteria != "" {
		o.decide(Decision{Verdict: Searched, Reason: criteria, Subject: o.url, Branch: true, Key: wholeSource})
	}
}

func (o *outlet) notice(text string) {
	o.session.Report(Decision{Verdict: Notice, Reason: text, Subject: o.url})
}
