package downloader

import (
	"errors"
	"time"

	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/disk"
	"github.com/harvest/harvest/internal/mirror/plan"
	"github.com/harvest/harvest/internal/mirror/state"
	"github.com/harvest/harvest/internal/mirror/store"
	"github.com/harvest/harvest/internal/record/dates"
	"github.com/harvest/harvest/internal/record/iso"
)

// finished is a record that has been through the chain.
type finished struct {
	plan.Offer
	OriginalIdentifier string // before any modifier
	// Stamp asks for the dateStamp to be the time at which the record changed.
	Stamp bool
	// Staged holds the content of a record that waits, in place of content.
	Staged  disk.Staged
	content *iso.Record
}

// fingerprint identifies what a record says. The dates that ncISO and ERDDAP move
// by themselves are no part of that; but a dateStamp that a modifier has set is.
//
// A folder of format 1 holds an edited record, and its fingerprint, with every
// tag respelt, and ERDDAP's dates count in it. That fingerprint stands until the record says something else.
func fingerprint(original *iso.Record, r *Record, chain digest.Sum, stored *state.Entry) (_ digest.Sum, verbatim bool) {
	of := func(content iso.Record, volatile bool) digest.Sum {
		content.LoadDate = original.LoadDate
		sum := content.Fingerprint(volatile)
		switch {
		case r.stamp:
			return digest.Strings(string(sum[:]), "stamp")
		case original.NcISO && content.DateStamp != original.DateStamp:
			return digest.Strings(string(sum[:]), string(chain[:]))
		}
		return sum
	}
	sum := of(*r.content, original.MovesDates())
	if !stored.HasFile() || stored.Verbatim || stored.Fingerprint == sum {
		return sum, true
	}
	former, err := r.content, error(nil)
	if former != original && len(former.Bytes) <= maxRespelt {
		former, err = iso.DraftOf(r).Respelt()
	}
	if err == nil && of(*former, original.NcISO) == stored.Fingerprint {
		return stored.Fingerprint, false
	}
	return sum, true
}

// maxRespelt bounds the whole trees that fingerprint builds. A larger record is written anew.
const maxRespelt = 4 << 20

// offer asks the plan what to do with a finished record, and does it.
func (f *folder) offer(s *plan.Source, it *item, record *finished, volatile bool) {
	before := it.Entry
	if !before.HasFile() || before.WantedName() != record.Name {
		// The disk is examined first, so that no worker holds the lock for that.
		if found := f.findUnowned(record, volatile); found.Name == "" {
			record.NameTaken = f.Exists(record.Name)
		} else if !before.HasFile() {
			f.planning(func(p *plan.Plan) { before = p.Adopt(s, it.ID, before, &record.Offer, found) })
		} else {
			record.NameTaken = found.Name != record.Name && f.Exists(record.Name)
		}
	}
	var a plan.Action
	f.planning(func(p *plan.Plan) { a = p.Offer(s, it.ID, before, &record.Offer) })
	f.carryOut(a, record)
}

// findUnowned looks for a file that no source has and that holds some version of
// the record. It gets the record's fingerprint if it needs no rewriting.
func (f *folder) findUnowned(record *finished, volatile bool) state.File {
	if f.startedEmpty {
		return state.File{}
	}
	for _, name := range plan.LikelyNames(&record.Offer) {
		info, err := f.dir.Lstat(name)
		owned := err != nil
		if !owned {
			f.planning(func(p *plan.Plan) { owned = p.Owns(name) })
		}
		if owned {
			continue
		}
		found := f.parse(name, info)
		if found == nil || !identityOf(found).IsVersionOf(identityOf(record.content), record.OriginalIdentifier) {
			continue
		}
		file := state.File{
			Name: name, Identifier: found.Identifier, DateStamp: found.DateStamp,
			Size: info.Size(), ModTime: info.ModTime().UnixNano(), Sum: digest.Bytes(found.Bytes),
		}
		ours := record.content
		if record.Stamp && found.DateStamp != "" {
			ours, err = ours.WithDateStamp(found.DateStamp)
		}
		// A file of another size was converted as it was read, and is not UTF-8.
		if err == nil && int64(len(found.Bytes)) == file.Size && found.Fingerprint(volatile) == ours.Fingerprint(volatile) {
			file.Fingerprint = record.Fingerprint
		}
		return file
	}
	return state.File{}
}

func identityOf(r *iso.Record) plan.Identity {
	return plan.Identity{Identifier: r.Identifier, Title: r.Title}
}

// prepareWrite stages what a record's file is to hold, and returns the event
// that this will be. Content that has not changed keeps its bytes and its time.
func (f *folder) prepareWrite(c *store.Change, adds bool, record *finished) (event Event, err error) {
	before, after := c.Before, c.After
	var old state.File
	if before != nil {
		old = before.File
	}
	same := old.Fingerprint == after.Fingerprint
	var previous []byte
	if same || !adds {
		previous = f.store.Read(old)
	}

	event = eventOf(Updated, after, "")
	switch name := after.Name; {
	case !same || previous == nil:
		if same {
			event.Reason = "the file was missing or damaged"
		}
		var written *iso.Record
		if written, err = f.stageContent(c, record, old.DateStamp, same); written != nil && previous != nil {
			if replaced, err := iso.Parse(previous, len(previous)); err == nil {
				event.Fields = changedFields(replaced, written)
			}
		}
	case name == old.Name:
		event.Kind, after.File = Unchanged, old
		if info, err := f.dir.Lstat(name); err == nil {
			after.ModTime = info.ModTime().UnixNano()
		}
	default:
		event.Kind, after.DateStamp = Renamed, old.DateStamp
		c.Staged, err = f.store.Stage(after, previous, time.Unix(0, old.ModTime))
	}

	if adds {
		event.Kind, event.Reason = Added, ""
		return event, err
	}
	if old.Name != after.Name {
		event.PreviousFile = old.Name
	}
	if old.Identifier != after.Identifier {
		event.PreviousIdentifier = old.Identifier
	}
	return event, err
}

func (f *folder) stageContent(c *store.Change, record *finished, previousStamp string, restoring bool) (content *iso.Record, err error) {
	if content = record.content; content == nil {
		if f.dir.ReadOnly() && record.Staged.Name == "" { // a dry run without a preview keeps no content
			return nil, nil
		}
		if content, err = f.waiting.content(record); err != nil {
			return nil, err
		}
	}
	if record.Stamp {
		if !restoring { // a restored file gets its old stamp back
			previousStamp = stampAfter(previousStamp)
		}
		if content, err = content.WithDateStamp(previousStamp); err != nil {
			return nil, err
		}
	}
	c.After.DateStamp = content.DateStamp
	c.Staged, err = f.store.Stage(c.After, content.Bytes, time.Time{})
	return content, err
}

// stampAfter returns the present time, or a later one than previous whatever the
// clock says: CKAN takes no update without that.
func stampAfter(previous string) string {
	now := time.Now().UTC().Truncate(time.Second)
	if last, err := dates.Parse(previous); err == nil && !now.After(last) {
		now = last.Add(time.Second)
	}
	return now.Format(time.RFC3339)
}

var errFileChanged = errors.New("its file was changed during the run")

// prepareRename stages a copy of a file under its new name.
func (f *folder) prepareRename(c *store.Change) (err error) {
	data := f.store.Read(c.Before.File)
	if data == nil && !f.dir.ReadOnly() {
		return errFileChanged
	}
	c.Staged, err = f.store.Stage(c.After, data, time.Unix(0, c.Before.ModTime))
	return err
}
