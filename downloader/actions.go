package downloader

import (
	"errors"
	"time"

	"github.com/harvest/harvest/internal/mirror/plan"
	"github.com/harvest/harvest/internal/mirror/store"
)

// Do carries out an action of the plan, on a record that is not at hand.
func (f *folder) Do(a plan.Action) {
	var record *finished
	if a.Verb == plan.Write || a.Verb == plan.Drop || a.Verb == plan.Postpone {
		record = f.waiting.get(a.ID)
		defer f.dir.Discard(record.Staged)
	}
	f.carryOut(a, record)
}

// carryOut turns an action into a change of the store, and reports it once that
// is durable. record is what was fetched, for the verbs that concern an offer.
func (f *folder) carryOut(a plan.Action, record *finished) {
	r := f.runs[a.By]
	change := store.Change{ID: a.ID, Before: a.Before, After: a.After, RemoveOld: a.RemoveOld}
	var events []outcome
	var err error
	switch a.Verb {
	case plan.Wait:
		err = f.waiting.put(a.ID, record)
	case plan.Postpone:
		r.failed(record.URL, nil, errors.New("not stored, as "+a.Reason))
		return
	case plan.Write:
		var event Event
		event, err = f.prepareWrite(&change, a.Adds, record)
		events = []outcome{{Event: event}}
	case plan.Rename:
		err = f.prepareRename(&change)
		fallthrough
	default:
		events = describe(a, record)
	}
	if a.Verb == plan.Wait && err == nil {
		return
	}

	done := func(err error) {
		if err != nil {
			f.undo(a, err)
			return
		}
		for _, event := range events {
			r.happened(event)
		}
	}
	if err == nil && (change.RemoveOld || change.Staged.Name != "") {
		change.Done = done
		r.abort(f.store.Submit(change))
		return
	}
	if err == nil {
		err = f.store.Submit(change)
	}
	done(err)
}

// undo reports an action that the disk refused.
func (f *folder) undo(a plan.Action, err error) {
	if a.Verb != plan.Wait {
		f.undoneMu.Lock()
		f.undone = append(f.undone, a)
		f.undoneMu.Unlock()
	}
	switch r := f.runs[a.By]; {
	case isWriteError(err):
		r.abort(err)
	case a.After.HasFile():
		r.failed(a.After.URL, a.Before, err)
	default:
		r.failed(a.Before.URL, a.Before, err)
	}
}

// describe returns what the user is to hear of an action other than a write.
func describe(a plan.Action, record *finished) (events []outcome) {
	switch a.Verb {
	case plan.Share:
		events = append(events, outcome{Event: eventOf(Unchanged, a.After, a.Reason)})
	case plan.Rename:
		event := eventOf(Renamed, a.After, a.Reason)
		event.PreviousFile = a.Before.Name
		return []outcome{{Event: event, aside: true}}
	case plan.Drop:
		event := asItStands(a.After)
		event.URL, event.Identifier = record.URL, record.OriginalIdentifier
		events = append(events, event)
	case plan.Displace:
		// It has been counted once: as added, if its file is taken back.
		event := asItStands(a.After)
		event.URL, event.Identifier, event.aside, event.retractsAdded = a.Before.URL, a.Before.Identifier, !a.RemoveOld, a.RemoveOld
		events = append(events, event)
	case plan.Hold:
		event := eventOf(Held, a.After, a.Reason)
		event.Until = a.By.RemovalTime(a.After).Truncate(time.Second)
		return []outcome{{Event: event, aside: true}}
	case plan.Note:
		return nil
	}
	if a.RemoveOld {
		events = append(events, outcome{Event: eventOf(Removed, a.Before, a.Reason), aside: a.Verb == plan.Displace})
	} else if a.Reason == plan.ReplacedReason {
		events = append(events, outcome{Event: eventOf(Unchanged, a.Before, a.Reason), aside: true})
	}
	return events
}
