package folder

import (
	"time"

	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/filename"
	"github.com/harvest/harvest/internal/record/dates"
	"github.com/harvest/harvest/internal/record/iso"
)

// Origin says how a record that was just fetched came about.
type Origin struct {
	URL                string
	Listing            digest.Sum
	ETag, LastModified string
	Identifier         string // before any modifier
}

// Offer is a finished record that wants a file.
type Offer struct {
	Origin
	Record *iso.Record
	Name   string // from filename.Safe

	// Volatile is set if ncISO made the record, and OwnDateStamp if a modifier
	// has then set the dateStamp that is otherwise ignored.
	Volatile, OwnDateStamp bool
	// Stamp asks for the dateStamp to be the time the record changed.
	Stamp bool
	// Claim, if set, lets the record in only if no other has the same; Loss is
	// what to say otherwise.
	Claim digest.Sum
	Loss  Drop
}

func (s *Source) fingerprint(o *Offer) digest.Sum {
	content := o.Record.Fingerprint(o.Volatile)
	switch {
	case o.Stamp:
		return digest.Strings(string(content[:]), "stamp")
	case o.Volatile && o.OwnDateStamp:
		return digest.Strings(string(content[:]), string(s.chain[:]))
	}
	return content
}

// Store brings a record's file up to date, and reports whether the record
// differs from what was known. A *WriteError ends the run; any other error is
// that record's alone, for the caller to pass to Fail.
func (s *Source) Store(item Item, o Offer) (differs bool, err error) {
	if !o.Claim.IsZero() && !s.holds(item.id, o.Claim) {
		return item.Entry == nil || item.Entry.Claim != o.Claim, s.contend(item, o)
	}
	return s.store(item, o)
}

// successor returns the entry of a record that has just been checked, with its
// file as it was.
func (s *Source) successor(item Item, origin Origin) *Entry {
	entry := &Entry{
		Source: s.id, Key: item.key, Server: item.server, Chain: s.chain, Listing: origin.Listing, Checked: time.Now().UnixMicro(),
		ETag: origin.ETag, LastModified: origin.LastModified, Group: item.group, ListedUnder: s.filter,
	}
	if old := item.Entry; old != nil {
		entry.Stored = old.Stored
	}
	return entry
}

func (s *Source) store(item Item, o Offer) (differs bool, err error) {
	entry, fingerprint := s.successor(item, o.Origin), s.fingerprint(&o)
	entry.Claim = o.Claim
	had, same := entry.File != "", entry.Fingerprint == fingerprint
	differs = !same || item.Entry.Dropped != nil

	// A name built from a date that ncISO moves daily must not move with it.
	place := placement{name: entry.File}
	if !differs && s.sameInputs(item.Entry, o.Listing) {
		o.Name = entry.wanted()
	} else if place, err = s.place(item, &o); err != nil {
		return differs, err
	}
	if place.shared {
		s.report(Change{Kind: Unchanged, File: place.name, URL: o.URL, Identifier: o.Record.Identifier, Reason: sharedReason})
		return differs, nil
	}

	w := &write{id: item.id, source: s, before: item.Entry, after: entry}
	var data []byte
	var modTime time.Time
	if same {
		data, modTime = s.f.read(entry.File, entry.Sum), time.Unix(0, entry.ModTime)
	}
	switch {
	case data != nil && place.name == entry.File:
		entry.setName(place.name, o.Name)
		return differs, s.keep(item.id, entry, o.URL)
	case data != nil:
		w.change.Kind = Renamed
	case !had && place.found != nil && place.holdsContent(&o):
		entry.Stored = describe(o.URL, place.found, fingerprint)
		entry.setName(place.name, o.Name)
		return differs, s.keep(item.id, entry, o.URL)
	default:
		record, err := stamped(&o, entry.DateStamp, place.found, same)
		if err != nil {
			s.release(item.id, place.name)
			return differs, err
		}
		data, modTime = record.Bytes, time.Time{}
		entry.Stored = describe(o.URL, record, fingerprint)
		if had || place.found != nil {
			w.change.Kind = Updated
		}
		if same {
			w.change.Reason = "the file was missing or damaged"
		}
	}
	entry.setName(place.name, o.Name)
	return differs, s.f.stage(w, data, modTime)
}

func describe(url string, record *iso.Record, fingerprint digest.Sum) Stored {
	return Stored{
		URL: url, Identifier: record.Identifier, DateStamp: record.DateStamp,
		Size: int64(len(record.Bytes)), Sum: digest.Bytes(record.Bytes), Fingerprint: fingerprint,
	}
}

// keep saves the entry of a file that already has the right content.
func (s *Source) keep(id slotID, entry *Entry, url string) error {
	info, err := s.f.dir.Lstat(entry.File)
	if err != nil {
		return err
	}
	entry.URL, entry.ModTime = url, info.ModTime().UnixNano()
	s.save(id, entry)
	s.report(asItStands(entry, url))
	return nil
}

// stage writes the data of w.after and submits w.
func (f *Folder) stage(w *write, data []byte, modTime time.Time) (err error) {
	after := w.after
	if w.staged, err = f.dir.Stage(after.Key.String(), data, modTime); err != nil {
		w.source.release(w.id, after.File)
		return f.writeError(err)
	}
	after.ModTime = w.staged.ModTime.UnixNano()
	w.change.File, w.change.URL, w.change.Identifier = after.File, after.URL, after.Identifier
	if w.obsoletes() {
		w.change.PreviousFile = w.before.File
	}
	return f.submit(w)
}

func (s *Source) release(id slotID, name string) {
	s.f.mu.Lock()
	defer s.f.mu.Unlock()
	s.f.releaseName(id, filename.Key(name))
}

// stamped returns the record to write. A restored file gets its old stamp back;
// a changed one gets a later stamp whatever the clock says, as CKAN demands.
func stamped(o *Offer, previous string, found *iso.Record, restoring bool) (*iso.Record, error) {
	if !o.Stamp {
		return o.Record, nil
	}
	if restoring {
		return o.Record.WithDateStamp(previous)
	}
	if previous == "" && found != nil {
		previous = found.DateStamp
	}
	now := time.Now().UTC().Truncate(time.Second)
	if last, err := dates.Parse(previous); err == nil && !now.After(last) {
		now = last.Add(time.Second)
	}
	return o.Record.WithDateStamp(now.Format(time.RFC3339))
}

// Drop notes that a modifier left a record out, and reports whether that is new.
// A file it had stays until it is pruned.
func (s *Source) Drop(item Item, origin Origin, drop Drop) (differs bool) {
	s.drop(item, origin, drop, digest.Sum{})
	return item.Entry == nil || item.Entry.Dropped == nil
}

func (s *Source) drop(item Item, origin Origin, drop Drop, claim digest.Sum) {
	entry := s.successor(item, origin)
	entry.Dropped, entry.Claim = &drop, claim
	s.save(item.id, entry)
	change := asItStands(entry, origin.URL)
	change.Identifier = origin.Identifier
	s.report(change)
}
