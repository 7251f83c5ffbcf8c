package folder

import (
	"encoding/binary"
	"fmt"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/mirror/digest"
)

// Kind is what happened to a record.
type Kind uint8

// The kinds of Change.
const (
	Added Kind = iota
	Updated
	Renamed
	Unchanged
	Dropped
	Removed
	Failed
)

// Change is what happened to one record. For a file it is reported once the
// change is durable.
type Change struct {
	Kind               Kind
	File, PreviousFile string
	URL, Identifier    string
	Step               int // of a drop
	Reason             string
	Err                error
	// Uncounted is set for news of a record that is counted elsewhere, or not at all.
	Uncounted bool
}

// SourceConfig describes one source's run.
type SourceConfig struct {
	Name   string
	Filter string
	Scope  string
	// Chain identifies the namer and modifiers; zero if they are unknown.
	Chain digest.Sum
	// Report is called from several goroutines.
	Report func(Change)
}

// Source is one source's run in a folder. Its methods are safe for concurrent
// use, each record being handled by one goroutine at a time.
type Source struct {
	f          *Folder
	id, filter digest.Sum
	chain      digest.Sum
	scope      string
	report     func(Change)

	// Guarded by Folder.mu.
	listed     int
	listedAll  bool
	hides      bool                // some records are out of the listing's sight
	groups     map[digest.Sum]bool // listed, or if false hidden
	candidates map[digest.Sum]*candidate
}

// SourceID returns the ID under which a source's entries are stored.
func SourceID(name string) digest.Sum { return digest.Strings(name) }

// Source starts a source's run, which must call EndListing. Start all of them
// before any lists.
func (f *Folder) Source(config SourceConfig) (*Source, error) {
	s := &Source{
		f: f, id: SourceID(config.Name), filter: digest.Strings(config.Filter), chain: config.Chain,
		scope: config.Scope, report: config.Report,
		groups: map[digest.Sum]bool{}, candidates: map[digest.Sum]*candidate{},
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.sources[s.id] != nil {
		return nil, fmt.Errorf("two sources in %s are both called %q; give each a name of its own", f.dir.Path(""), config.Name)
	}
	f.sources[s.id] = s
	f.listings.Add(1)
	return s, nil
}

// Item is a listed record.
type Item struct {
	// Entry is what is known of it, or nil.
	Entry *Entry

	id     slotID
	key    digest.Sum
	group  digest.Sum
	server uint32
}

// Standing says whether a listed record is the source's to handle.
type Standing uint8

// The standings.
const (
	Own         Standing = iota
	ListedTwice          // by this source
	Shared               // another source has it in this run; it is reported as unchanged
)

// List notes that the listing has a record, which protects its file.
func (s *Source) List(key, group, url string) (Item, Standing) {
	f := s.f
	item := Item{key: digest.Strings(key), group: digest.Strings(group), server: s.serverOf(url)}
	f.mu.Lock()
	item.id = f.findOrAdd(s.id, item.key)
	if f.slot(item.id).marks&listed != 0 {
		f.mu.Unlock()
		return item, ListedTwice
	}
	f.slot(item.id).marks |= listed
	f.slot(item.id).server = item.server
	s.listed++
	var shared *Entry
	if item.Entry = f.entry(item.id); item.Entry == nil || item.Entry.SharedAt != 0 {
		item.Entry, shared = s.join(item.id, item.Entry)
	}
	if item.Entry != nil {
		if shared = s.giveWay(item); shared != nil {
			item.Entry = nil
		}
	}
	if f.slot(item.id).name.IsZero() {
		f.slot(item.id).marks |= added
	}
	if e := item.Entry; e != nil && (e.Server != item.server || e.Group != item.group || e.ListedUnder != s.filter || !e.ExcludedUnder.IsZero()) {
		e.Server, e.Group, e.ListedUnder, e.ExcludedUnder = item.server, item.group, s.filter, digest.Sum{}
		f.put(item.id, e)
	}
	f.mu.Unlock()
	if shared != nil {
		s.report(Change{Kind: Unchanged, File: shared.File, URL: url, Identifier: shared.Identifier, Reason: sharedReason})
		return item, Shared
	}
	return item, Own
}

// serverOf tells which catalog a record is from. Keys such as "1" recur between
// catalogs, and one uuid may stand for different versions in two of them.
func (s *Source) serverOf(url string) uint32 {
	sum := digest.Strings(fetch.HostOf(url), s.scope)
	return binary.LittleEndian.Uint32(sum[:])
}

// EndListing notes that the source lists nothing more, and whether it has
// listed all it has. The other sources of the run wait for it before they prune.
func (s *Source) EndListing(complete bool) {
	s.f.mu.Lock()
	defer s.f.mu.Unlock()
	s.listedAll = complete
	s.f.listings.Done()
}

// Exclude notes that the source has a record that the filters keep out.
func (s *Source) Exclude(key string) {
	s.f.mu.Lock()
	defer s.f.mu.Unlock()
	if id := s.f.find(s.id, digest.Strings(key)); id != 0 {
		s.f.slot(id).marks |= excluded
	}
}

// SeeGroup notes that all of a group is in the listing's sight, or none of it.
func (s *Source) SeeGroup(group string, visible bool) {
	s.f.mu.Lock()
	defer s.f.mu.Unlock()
	id := digest.Strings(group)
	s.hides, s.groups[id] = s.hides || !visible, s.groups[id] || visible
}

// Current reports whether the folder holds what was last made of the record,
// from the same listing entry by the same chain.
func (s *Source) Current(item Item, listing digest.Sum) bool {
	e := item.Entry
	switch {
	case !s.sameInputs(e, listing):
		return false
	case e.Dropped != nil:
		return e.Claim.IsZero() || s.Claimed(e.Claim)
	}
	info, err := s.f.dir.Lstat(e.File)
	if err != nil || e.matches(info) {
		return err == nil
	}
	// A copy of the folder has other times, and the same bytes.
	if info.Size() != e.Size || s.f.read(e.File, e.Sum) == nil {
		return false
	}
	e.ModTime = info.ModTime().UnixNano()
	s.save(item.id, e)
	return true
}

func (s *Source) sameInputs(e *Entry, listing digest.Sum) bool {
	return e != nil && !s.chain.IsZero() && e.Chain == s.chain && e.Listing == listing
}

// Keep reports a Current record as it stands.
func (s *Source) Keep(item Item, url string) { s.report(asItStands(item.Entry, url)) }

func asItStands(e *Entry, url string) Change {
	change := Change{Kind: Unchanged, File: e.File, URL: url, Identifier: e.Identifier}
	if e.Dropped != nil {
		change.Kind, change.Step, change.Reason = Dropped, e.Dropped.Step, e.Dropped.Reason
	}
	return change
}

// Fail reports a record that could not be had. Its file stays, and the next run
// fetches it whatever the listing says.
func (s *Source) Fail(item Item, url string, err error) {
	change := Change{Kind: Failed, URL: url, Err: err}
	if e := item.Entry; e != nil {
		change.File, change.Identifier = e.File, e.Identifier
		s.Doubt(item)
	}
	s.f.mu.Lock()
	s.f.slot(item.id).marks |= failed
	s.f.mu.Unlock()
	s.report(change)
}

// Doubt makes the next run fetch a record that this one may not get to.
func (s *Source) Doubt(item Item) {
	if e := item.Entry; e != nil && !e.Listing.IsZero() {
		e.Listing = digest.Sum{}
		s.save(item.id, e)
	}
}

func (s *Source) save(id slotID, entry *Entry) {
	s.f.mu.Lock()
	defer s.f.mu.Unlock()
	s.f.put(id, entry)
}
