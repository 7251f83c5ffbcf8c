package collectors

import (
	"cmp"
	"context"
	"errors"
	"iter"
)

// wholeSource is the [Ref.Group] of a source that has no parts.
const wholeSource = "catalog"

// emitter hands what a collector lists to the caller's loop.
type emitter struct {
	session *Session
	url     string // for errors that name none
	yield   func(Ref, error) bool
	report  func(Decision)
	closed  bool

	wantsOne bool // the source is one record's URL, and the listing has yet to show that record
}

// collect runs list, and ends a cancelled listing with the context's error
// in place of all the failures that cancelling causes.
func collect(ctx context.Context, session *Session, list func(*emitter) error) iter.Seq2[Ref, error] {
	return func(yield func(Ref, error) bool) {
		out := &emitter{session: session, report: session.Report}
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

func (e *emitter) fail(err error) (more bool) {
	e.wantsOne = false
	return e.yield(Ref{}, e.session.ErrorAt(e.url, err))
}

// offer yields ref if it passes the filter, whose selects are matched against
// subject. After an error, more is false.
func (e *emitter) offer(ref Ref, subject string, filter Filter) (more bool) {
	decision, err := filter.Decide(ref, subject)
	return e.settle(ref, decision, err)
}

// settle acts on what [Filter.Decide] returned for ref.
func (e *emitter) settle(ref Ref, decision Decision, err error) (more bool) {
	if err != nil {
		e.fail(err)
		return false
	}
	e.decide(decision)
	ref.Group = cmp.Or(ref.Group, wholeSource)
	return decision.Verdict != Kept || e.yield(ref, nil)
}

func (e *emitter) decide(decision Decision) {
	e.wantsOne = false
	e.report(decision)
}

// searched says that the server left out whatever does not meet the criteria.
func (e *emitter) searched(criteria string) {
	if criteria != "" {
		e.decide(Decision{Verdict: Searched, Reason: criteria, Subject: e.url, Branch: true, Key: wholeSource})
	}
}

func (e *emitter) notice(text string) {
	e.report(Decision{Verdict: Notice, Reason: text, Subject: e.url})
}
