package plan_test

import (
	"slices"
	"testing"
	"time"

	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/plan"
)

func lists(records ...record) listing  { return listing{records: records} }
func prunes(records ...record) listing { return listing{records: records, Pruning: prune} }

func (l listing) as(source string) listing { l.source = source; return l }

func (l listing) with(change func(*listing)) listing { change(&l); return l }

func incomplete(l *listing) { l.incomplete = true }
func unique(l *listing)     { l.unique = true }
func force(l *listing)      { l.Force = true }

var a, b = record{key: "a"}, record{key: "b"}

func TestWhenAFileIsRemoved(t *testing.T) {
	all, six, empty := prunes(numbered(0, 12)...), prunes(numbered(0, 6)...), prunes()
	const everything, half = "0 1 10 11 2 3 4 5 6 7 8 9", "0 1 2 3 4 5"
	filtered, dropped := record{key: "b", filtered: true}, record{key: "b", dropped: true}
	idleWeek := slices.Repeat(nights(prunes(a).as("new")), 8)
	play(t, map[string]story{
		"not without pruning":              {nights(lists(a, b), lists(a)), "a b"},
		"when its record has left":         {nights(prunes(a, b), prunes(a)), "a"},
		"not after an incomplete listing":  {nights(prunes(a, b), prunes(a).with(incomplete).with(force)), "a b"},
		"not if the source still has it":   {nights(prunes(a, b), prunes(a).with(func(l *listing) { l.stillServed = []string{"b"} })), "a b"},
		"without asking, if forced":        {nights(prunes(a, b), prunes(a).with(func(l *listing) { l.stillServed, l.Force = []string{"b"}, true })), "a"},
		"not if it moves and fails":        {nights(prunes(a, b), prunes(a, record{key: "new", path: "b", fails: true}).with(force)), "a b"},
		"although another fails":           {nights(prunes(a, b), prunes(a, record{key: "new", fails: true})), "a"},
		"when a modifier drops it":         {nights(prunes(a, b), prunes(a, dropped)), "a"},
		"not for a narrower filter":        {nights(prunes(a, b), prunes(a, filtered)), "a b"},
		"for a filter, if asked":           {nights(prunes(a, b), prunes(a, filtered).with(func(l *listing) { l.Excluded = true })), "a"},
		"not after an empty listing":       {nights(prunes(a, b), empty), "a b"},
		"after an empty listing if forced": {nights(prunes(a, b), empty.with(force)), ""},

		"five at once":                    {nights(all, prunes(numbered(0, 7)...)), half + " 6"},
		"not six within the delay":        {nights(all, six, six, six), everything},
		"six after the delay":             {nights(all, six, six, six, six), half},
		"six at once without a delay":     {nights(all, six.with(func(l *listing) { l.Delay = -1 })), half},
		"six at once if forced":           {nights(all, six.with(force)), half},
		"nights without pruning count":    {nights(all, lists(six.records...), lists(six.records...), lists(six.records...), six), half},
		"one that returns starts afresh":  {nights(all, six, six, all, six, six), everything},
		"one stays held as others return": {nights(all, six, prunes(numbered(0, 11)...)), everything},
		"held ones count towards half":    {nights(all, six, six, six, prunes(numbered(0, 5)...)), everything},

		"not while another source lists it":  {nights(prunes(a, b).as("A"), prunes(b).as("B"), prunes(a).as("A")), "a b"},
		"when no source lists it":            {nights(prunes(a, b).as("A"), prunes(a, b).as("B"), prunes(a).as("A"), prunes(a).as("B")), "a"},
		"not for a source that keeps it":     {nights(prunes(a, b).as("A"), lists(a, b).as("B"), lists(a).as("B"), prunes(a).as("A")), "a b"},
		"not while another source holds it":  {nights(all.as("A"), prunes(a, record{key: "7"}).as("B"), six.as("A"), prunes(a).as("B")), everything + " a"},
		"when the other has stopped running": {append(nights(prunes(a, b).as("old"), prunes(a, b).as("new")), idleWeek...), "a"},
	})
}

func TestWhichFileARecordGets(t *testing.T) {
	x1, x2 := record{key: "1", name: "x"}, record{key: "2", name: "x"}
	old := record{key: "old", path: "p", identifier: "id"}
	newHost := record{key: "new", path: "p", identifier: "id", group: "elsewhere"}
	newID, newPath := record{key: "new", path: "p"}, record{key: "new", path: "q", identifier: "id"}
	elsewhere := record{key: "new", path: "p", group: "elsewhere"}
	badNights := slices.Repeat(nights(lists(elsewhere).with(incomplete)), 9)
	withNamer := func(l *listing) { l.namer = true }
	play(t, map[string]story{
		"a suffix for all that come to want a name": {nights(lists(x1, x2)), "x+=1 x+=2"},
		"also where case is ignored":                {nights(lists(x1, record{key: "2", name: "X"})), "X+=2 x+=1"},
		"the name that it has":                      {nights(lists(x1), lists(x1, x2)), "x+=2 x=1"},
		"its suffix, when the name comes free":      {nights(prunes(x1), prunes(x1, x2), prunes(x2)), "x+=2"},
		"a name that is pruned in the same run":     {nights(prunes(x1), prunes(x2)), "x=2"},
		"a name that is given up in the same run":   {nights(lists(x1), lists(record{key: "1", name: "y"}, x2)), "x=2 y=1"},
		"a suffix if two want a name that is freed": {nights(prunes(record{key: "0", name: "x"}), prunes(x1, x2)), "x+=1 x+=2"},

		"its old one on a new host":                   {nights(lists(old), lists(newHost)), "p=new"},
		"its old one on a new host, with new filters": {nights(lists(old), lists(newHost).with(func(l *listing) { l.hides = "runs" })), "p=new"},
		"its old one under a new ID":                  {nights(lists(old), lists(newID)), "p=new"},
		"its old one at a new path":                   {nights(lists(old), lists(newPath)), "p=new"},
		"its old one, which a namer renames":          {nights(lists(old).with(withNamer), lists(newPath).with(withNamer)), "q=new"},
		"its old one after nights away":               {nights(lists(a, old), lists(a), lists(a, newID)), "a p=new"},
		"a new one if the other is listed too":        {nights(lists(old), lists(old, newHost)), "p+=new p=old"},
		"a new one if the other is filtered":          {nights(lists(old), lists(record{key: "old", filtered: true}, newPath)), "p=old q=new"},
		"a new one if the identifier is ambiguous": {
			nights(lists(old, record{key: "b", identifier: "id"}), lists(record{key: "b", identifier: "id"}, newPath)), "b p=old q=new",
		},
		"its old one on a bad night, if that is sure": {nights(lists(old), lists(newHost).with(incomplete)), "p=new"},
		"none on a bad night, if it is in doubt":      {nights(lists(old), lists(elsewhere).with(incomplete)), "p=old"},
		"its old one after a week of bad nights":      {append(nights(lists(old)), badNights...), "p=new"},
		"a new one if bad nights show both in turn": {
			append(nights(lists(old)), slices.Repeat(append(badNights[:1:1], []listing{lists(old).with(incomplete)}), 5)...), "p+=new p=old",
		},
		"its old one after it failed at the new place": {nights(prunes(old), prunes(record{key: "new", path: "p", fails: true}), prunes(newID)), "p=new"},
		"its old one by name, if format 1 kept no path": {
			nights(lists(record{key: "old", path: "p", name: "x"}).with(func(l *listing) { l.format1 = true }), lists(record{key: "new", path: "p", name: "x"})), "x=new",
		},
	})
}

func TestWhichFileSourcesShare(t *testing.T) {
	both := func(first, second record) []listing { return []listing{lists(first).as("A"), lists(second).as("B")} }
	edited, alpha, beta := record{key: "a", content: "edited"}, record{key: "a", name: "alpha"}, record{key: "a", name: "beta"}
	moved, movedAndEdited := record{key: "new", path: "a"}, record{key: "new", path: "a", content: "edited"}
	reshaped := func(source string) listing {
		return lists(edited).as(source).with(func(l *listing) { l.chain = "new" })
	}
	play(t, map[string]story{
		"one if name and content agree":       {[][]listing{both(a, a)}, "a"},
		"one through an edit":                 {[][]listing{both(a, a), both(edited, edited)}, "a=edited"},
		"one through an edit, in turn":        {nights(lists(a).as("A"), lists(a).as("B"), lists(edited).as("B"), lists(edited).as("A")), "a=edited"},
		"none if the names differ":            {[][]listing{both(alpha, beta), both(alpha, beta), both(alpha, beta)}, "alpha=a beta=a"},
		"none if the names differ, in turn":   {nights(lists(alpha).as("A"), lists(beta).as("B"), lists(alpha).as("A")), "alpha=a beta=a"},
		"none if the contents differ":         {[][]listing{both(a, edited)}, "a+=a a+=edited"},
		"none once the names differ":          {[][]listing{both(alpha, alpha), both(alpha, beta)}, "alpha=a beta=a"},
		"none once the contents differ":       {[][]listing{both(a, a), {lists(a).as("A"), reshaped("B")}}, "a a+=edited"},
		"one when they agree again":           {[][]listing{both(a, a), {lists(a).as("A"), reshaped("B")}, {reshaped("A"), reshaped("B")}}, "a=edited"},
		"one through new modifiers, in turn":  {nights(lists(a).as("A"), lists(a).as("B"), reshaped("A"), reshaped("B")), "a=edited"},
		"none if only one gets new modifiers": {nights(lists(a).as("A"), lists(a).as("B"), reshaped("A"), lists(a).as("B"), reshaped("A")), "a+=a a=edited"},
		"one through a move":                  {[][]listing{both(a, a), both(moved, moved)}, "a=new"},
		"one through a move, in turn": {
			[][]listing{both(a, a), {lists(moved).as("B")}, {lists(moved).as("A")}, both(movedAndEdited, movedAndEdited)}, "a=edited",
		},
		"none if only one moves": {
			[][]listing{both(a, a), {lists(moved).as("B")}, {lists(a).as("A")}, {lists(moved).as("B")}}, "a+=a a=new",
		},
	})
}

func TestWhichDuplicateIsKept(t *testing.T) {
	x, y := record{key: "2", path: "x", identifier: "id", content: "x"}, record{key: "1", path: "y", identifier: "id", content: "y"}
	if digest.Strings(x.key).Compare(digest.Strings(y.key)) > 0 { // x is to have the lower key
		x.key, y.key = y.key, x.key
	}
	movedX, movedY := x, y
	if movedX.key, movedY.key = "3", "4"; digest.Strings("3").Compare(digest.Strings("4")) > 0 {
		movedX.key, movedY.key = "4", "3"
	}
	of := func(source string, records ...record) listing { return lists(records...).as(source).with(unique) }
	play(t, map[string]story{
		"the same in any order":         {nights(of("A", x, y)), "x"},
		"the one that is there":         {nights(of("A", y), of("A", x, y)), "y"},
		"the same one on a new host":    {nights(of("A", y), of("A", x, y), of("A", movedX, movedY)), "y"},
		"the live one, without pruning": {nights(of("A", y), of("A", x, y), of("A", x)), "y=x"},
		"the one there, on a bad night": {nights(of("A", y), of("A", record{key: "z", identifier: "id", group: "other"}).with(incomplete)), "y"},
		"the live one, after two weeks of bad nights": {
			append(nights(of("A", y)), slices.Repeat(nights(of("A", record{key: "z", identifier: "id", group: "other"}).with(incomplete)), 15)...), "y=z",
		},
		"the earlier source's":            {[][]listing{{of("A", y), of("B", x)}}, "y"},
		"the earlier source's, come late": {[][]listing{{of("A", a), of("B", x)}, {of("A", a, y), of("B", x)}}, "a y"},
		"the later one's, when it is all": {[][]listing{{of("A", a, y), of("B", x)}, {of("A", a), of("B", x)}}, "a y=x"},
		"that of a source not in the run": {[][]listing{{of("A", y), of("B", x)}, {of("B", x)}}, "y"},
		"the live one, if that has ended": {append([][]listing{{of("A", y), of("B", x)}}, slices.Repeat(nights(of("B", x)), 8)...), "y=x"},
		"both, until one is pruned":       {nights(lists(x, y), of("", x, y)), "x y"},
		"one, when it is pruned":          {nights(lists(x, y), prunes(x, y).with(unique)), "x"},
	})
}

func TestASuddenLossIsToldOnce(t *testing.T) {
	f := newFolder()
	f.night(false, prunes(numbered(0, 100)...))
	due := f.now.Add(4 * 24 * time.Hour)
	for _, want := range []int{40, 0} {
		if kept := f.night(false, prunes(numbered(0, 60)...)); kept.SuddenLoss != want || kept.Held[due] != 40 {
			t.Errorf("got %+v, want a sudden loss of %d and 40 held until %v", kept, want, due)
		}
	}
	if kept := f.night(false, prunes(numbered(0, 10)...).with(incomplete)); kept.SuddenLoss != 0 || kept.Held[due] != 40 {
		t.Errorf("after a bad night got %+v, want 40 held still", kept)
	}
}

func TestRechecksAreSpread(t *testing.T) {
	for _, c := range []struct{ records, everyDays, most int }{{140, 1, 20}, {1000, 1, 148}, {140, 2, 60}} {
		f, listing := newFolder(), lists(numbered(0, c.records)...)
		f.night(false, listing)
		for night := range 30 {
			f.now = f.now.Add(time.Duration(c.everyDays-1) * 24 * time.Hour)
			if f.night(false, listing); f.fetched > c.most {
				t.Errorf("%+v: run %d fetched %d", c, night, f.fetched)
			}
			for _, e := range f.entries {
				// It must not be too old by the time of the next run either.
				if age := f.now.Sub(time.UnixMicro(e.Checked)) + time.Duration(c.everyDays)*24*time.Hour; age > 7*24*time.Hour {
					t.Fatalf("%+v: after run %d a record goes unchecked for %v", c, night, age)
				}
			}
		}
	}
}

func TestWhichFileIsAVersionOfARecord(t *testing.T) {
	type identity = plan.Identity
	for _, c := range []struct {
		file, record identity
		original     string
		want         bool
	}{
		{identity{Identifier: "id", Title: "old"}, identity{Identifier: "id", Title: "new"}, "id", true},
		{identity{Identifier: "id", Title: ""}, identity{Identifier: "modified", Title: ""}, "id", true},
		{identity{Identifier: "other", Title: "title"}, identity{Identifier: "id", Title: "title"}, "id", false},
		{identity{Identifier: "", Title: "title"}, identity{Identifier: "filled", Title: "title"}, "", true},
		{identity{Identifier: "", Title: "other"}, identity{Identifier: "", Title: "title"}, "", false},
		{identity{Identifier: "", Title: "title"}, identity{Identifier: "id", Title: "title"}, "id", false},
	} {
		if got := c.file.IsVersionOf(c.record, c.original); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}
