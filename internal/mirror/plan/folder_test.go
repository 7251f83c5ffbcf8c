package plan_test

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/plan"
	"github.com/harvest/harvest/internal/mirror/state"
)

// folder is a [plan.Folder] in memory. A file's content is a word, which is also its fingerprint.
type folder struct {
	index   *state.Index
	entries map[state.ID]*state.Entry
	offers  map[state.ID]*plan.Offer
	files   map[string]digest.Sum
	words   map[digest.Sum]string
	now     time.Time
	lastRun map[digest.Sum]time.Time
	fetched int
}

func newFolder() *folder {
	return &folder{
		index: state.NewIndex(), entries: map[state.ID]*state.Entry{}, offers: map[state.ID]*plan.Offer{},
		files: map[string]digest.Sum{}, words: map[digest.Sum]string{},
		now: time.Date(2026, 1, 1, 2, 0, 0, 0, time.UTC), lastRun: map[digest.Sum]time.Time{},
	}
}

func (f *folder) Entry(id state.ID) *state.Entry {
	if f.entries[id] == nil {
		return nil
	}
	return f.entries[id].Clone()
}

func (f *folder) Waiting(id state.ID) *plan.Offer { return new(*f.offers[id]) }
func (f *folder) Exists(name string) bool         { return !f.files[name].IsZero() }
func (f *folder) Intact(file state.File) bool     { return f.files[file.Name] == file.Fingerprint }
func (f *folder) Replaced(state.File) bool        { return false }

func (f *folder) Do(a plan.Action) {
	if a.Verb == plan.Wait || a.Verb == plan.Postpone {
		return
	}
	if f.entries[a.ID] = a.After; a.RemoveOld {
		delete(f.files, a.Before.Name)
	}
	if a.Verb == plan.Write || a.Verb == plan.Rename {
		f.files[a.After.Name] = a.After.Fingerprint
	}
}

// record is one entry of a listing. Whatever is empty is the key.
type record struct {
	key, path, identifier, name, content string
	group                                string
	dropped, filtered, fails             bool
}

// numbered returns the records from..to-1.
func numbered(from, to int) (records []record) {
	for i := from; i < to; i++ {
		records = append(records, record{key: fmt.Sprint(i)})
	}
	return records
}

// listing is one source's run.
type listing struct {
	source  string
	records []record
	plan.Pruning
	chain                     string
	unique, incomplete, namer bool
	format1                   bool   // it leaves entries without a path
	hides                     string // a group that the filters keep out
	stillServed               []string
}

var prune = plan.Pruning{Prune: true, Delay: 72 * time.Hour}

// night plays one run, a day after the last, and returns what the first source keeps.
func (f *folder) night(reversed bool, listings ...listing) plan.Kept {
	f.now, f.fetched = f.now.Add(24*time.Hour), 0
	p := plan.New(f, f.index, f.now, maps.Clone(f.lastRun))
	for id := range f.index.All {
		p.Load(id, f.Entry(id))
	}
	var sources []*plan.Source
	var steps []func()
	for _, l := range listings {
		s := &plan.Source{ID: digest.Strings(l.source), Chain: digest.Strings(l.chain, fmt.Sprint(l.unique)), HasNamer: l.namer, MaxAge: 7 * 24 * time.Hour, Pruning: l.Pruning}
		if p.Begin(s); l.hides != "" {
			s.Filter = digest.Strings(l.hides)
			s.SawGroup(s.Filter, false)
		}
		if s.EndListing(plan.Complete); l.incomplete {
			s.EndListing(plan.WithGaps)
		}
		sources, f.lastRun[s.ID] = append(sources, s), f.now
		for _, r := range l.records {
			steps = append(steps, func() { f.list(p, s, l, r) })
		}
	}
	if reversed {
		slices.Reverse(steps)
	}
	for _, step := range steps {
		step()
	}
	p.Resolve()
	for i, s := range sources {
		for _, id := range p.Missing(s) {
			if slices.ContainsFunc(listings[i].stillServed, func(key string) bool { return digest.Strings(key) == f.index.Key(id) }) {
				p.Spare(id)
			}
		}
	}
	p.Finish()
	if len(sources) == 0 {
		return plan.Kept{}
	}
	return p.Kept(sources[0])
}

func (f *folder) list(p *plan.Plan, s *plan.Source, l listing, r record) {
	key, content, name := digest.Strings(r.key), cmp.Or(r.content, r.key), cmp.Or(r.name, r.path, r.key)+".xml"
	if s.SawGroup(digest.Strings(r.group), true); r.filtered {
		p.FilteredOut(s, key)
		return
	}
	o := &plan.Offer{Entry: state.Entry{
		Source: s.ID, Key: key, URL: "http://host/" + r.key, Path: digest.Strings(cmp.Or(r.path, r.key)), Group: digest.Strings(r.group),
		ListedUnder: s.Filter, Chain: s.Chain, Labels: digest.Strings(name), Listing: digest.Strings(name, content, fmt.Sprint(r.dropped)), Checked: f.now.UnixMicro(),
	}}
	if l.format1 {
		o.Path = digest.Sum{}
	}
	listed, _ := p.List(s, &o.Entry)
	switch {
	case listed.Current && (listed.Entry.Dropped == nil || !l.unique):
		return
	case r.fails:
		p.Failed(s, listed.ID)
		return
	case r.dropped:
		f.Do(p.Dropped(s, listed.ID, listed.Entry, o))
		return
	}
	f.fetched++
	o.File = state.File{Name: name, Identifier: cmp.Or(r.identifier, r.key), Fingerprint: digest.Strings(content)}
	if o.NameTaken = f.Exists(name); l.unique {
		o.Unique = digest.Strings(o.Identifier)
	}
	f.offers[listed.ID], f.words[o.Fingerprint] = o, content
	f.Do(p.Offer(s, listed.ID, listed.Entry, o))
}

var suffix = regexp.MustCompile(`-[0-9a-f]{8,16}`)

// String gives each file as name=content, or as its name if that is its
// content. A suffix is shown as "+".
func (f *folder) String() string {
	var files []string
	for name, content := range f.files {
		name = suffix.ReplaceAllString(strings.TrimSuffix(name, ".xml"), "+")
		files = append(files, strings.TrimSuffix(name+"="+f.words[content], "="+name))
	}
	slices.Sort(files)
	return strings.Join(files, " ")
}

// story is a series of nights, and the files that they must leave.
type story struct {
	nights [][]listing
	want   string
}

func nights(listings ...listing) (alone [][]listing) {
	for _, l := range listings {
		alone = append(alone, []listing{l})
	}
	return alone
}

// play runs each story with the replies in both orders, which must make no difference.
func play(t *testing.T, stories map[string]story) {
	for name, story := range stories {
		t.Run(name, func(t *testing.T) {
			forwards, backwards := newFolder(), newFolder()
			for _, listings := range story.nights {
				forwards.night(false, listings...)
				backwards.night(true, listings...)
			}
			if got := forwards.String(); got != story.want {
				t.Errorf("the folder has %q, want %q", got, story.want)
			}
			if !maps.Equal(forwards.files, backwards.files) {
				t.Errorf("the order of replies makes %q into %q", forwards, backwards)
			}
		})
	}
}
