package publish_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/harvest/harvest/internal/feed/publish"
	"github.com/harvest/harvest/internal/sample"
)

// model plays random nights of a job with two folders and one catalog.
type model struct {
	*twoFolders
	random *rand.Rand
	files  map[string]sample.Entry // by path
	serial int

	mends []func() // undo tonight's faults
	// forgotten are the records whose line of a journal was lost. If they have
	// left a folder too, nothing tells that the catalog has that folder's version.
	forgotten map[string]bool
}

func TestRandomNights(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			f := pycsw(t, sample.PycswOptions{Unbranded: seed%2 == 0})
			f.target.Network.Retries, f.target.Network.Workers = -1, 1
			f.Put(sample.Entry{UUID: "foreign"})
			m := &model{
				twoFolders: newTwoFolders(f, false), random: rand.New(rand.NewPCG(seed, 0)),
				files: map[string]sample.Entry{}, forgotten: map[string]bool{},
			}
			m.night()
			for night := range 24 {
				if m.playNight(); night%6 == 5 {
					m.converge()
				}
			}
		})
	}
}

func (m *model) playNight() {
	for range 1 + m.random.IntN(4) {
		m.change()
	}
	before := m.titles()
	for range m.random.IntN(3) {
		m.fault()
	}
	m.reversed = m.random.IntN(2) == 0
	m.night()
	after := m.titles()
	for name, e := range m.files {
		if before[e.UUID] != "" && after[e.UUID] == "" {
			m.Fatalf("%s is gone from the catalog, though %s holds it: %+v", e.UUID, name, m.changes)
		}
	}
	for _, mend := range slices.Backward(m.mends) {
		mend()
	}
	m.mends = nil
}

// converge checks that one sound night makes the catalog right, and the next does nothing.
func (m *model) converge() {
	m.a.ForcePrune, m.b.ForcePrune = true, true
	m.night()
	m.a.ForcePrune, m.b.ForcePrune = false, false
	m.wantChanges()

	versions := map[string][]string{}
	for _, e := range m.files {
		versions[e.UUID] = append(versions[e.UUID], e.Title)
	}
	titles := m.titles()
	for id, held := range versions {
		if !slices.Contains(held, titles[id]) && (titles[id] == "" || !m.forgotten[id] || !strings.HasPrefix(id, "shared")) {
			m.Fatalf("the catalog has %s as %q, and the folders as %q", id, titles[id], held)
		}
	}
	for _, id := range []string{"a", "b", "foreign"} {
		if titles[id] == "" {
			m.Fatalf("%s is gone from the catalog", id)
		}
		delete(titles, id)
	}
	for id := range titles {
		if versions[id] == nil && !m.forgotten[id] {
			m.Fatalf("%s is in the catalog, and in no folder", id)
		}
	}
}

func (m *model) titles() map[string]string {
	titles := map[string]string{}
	for _, e := range m.Entries() {
		titles[e.UUID] = e.Title
	}
	return titles
}

func (m *model) pick(choices ...string) string { return choices[m.random.IntN(len(choices))] }

func (m *model) anyFile() string { return m.pick(slices.Sorted(maps.Keys(m.files))...) }

func (m *model) newName(folder string) string {
	m.serial++
	return fmt.Sprintf("%s/%s%d.xml", folder, m.pick("", "sub/"), m.serial)
}

func (m *model) put(name string, e sample.Entry) {
	m.files[name] = e
	m.write(name, e)
}

func (m *model) drop(name string) {
	delete(m.files, name)
	m.remove(name)
}

func (m *model) holds(folder, identifier string) bool {
	for name, e := range m.files {
		if e.UUID == identifier && strings.HasPrefix(name, folder) {
			return true
		}
	}
	return false
}

func (m *model) change() {
	// Few titles, so that a record often returns to an earlier version.
	title := m.pick("One", "Two", "Three")
	action := m.pick("add", "edit", "rename", "remove", "move", "copy")
	if len(m.files) < 3 || action == "add" {
		folder, id := m.pick("A", "B"), m.pick("shared", "shared", "own")+m.pick("1", "2", "3")
		if strings.HasPrefix(id, "own") {
			id += folder
		}
		if !m.holds(folder, id) {
			m.put(m.newName(folder), sample.Entry{UUID: id, Title: title})
		}
		return
	}
	name := m.anyFile()
	e, other := m.files[name], map[byte]string{'A': "B", 'B': "A"}[name[0]]
	switch action {
	case "edit":
		e.Title = title
		m.put(name, e)
	case "rename":
		m.drop(name)
		m.put(m.newName(name[:1]), e)
	case "remove":
		m.drop(name)
	case "move", "copy":
		if m.holds(other, e.UUID) || !strings.HasPrefix(e.UUID, "shared") {
			return
		}
		if m.put(m.newName(other), e); action == "move" {
			m.drop(name)
		}
	}
}

func (m *model) fault() {
	folder := m.pick("A", "B")
	target := map[string]*publish.Target{"A": &m.a, "B": &m.b}[folder]
	switch m.pick("broken file", "link", "absent folder", "only", "journal", "catalog", "catalog") {
	case "broken file":
		if len(m.files) > 0 && len(m.mends) == 0 {
			name := m.anyFile()
			m.writeBytes(name, []byte("<broken"))
			m.mends = append(m.mends, func() { m.write(name, m.files[name]) })
		}
	case "link":
		if elsewhere, ok := m.moveAway(folder + "/sub"); ok {
			if err := os.Symlink(elsewhere, m.path(folder+"/sub")); err != nil {
				m.Skip(err)
			}
			m.mends = append(m.mends, func() { m.remove(folder + "/sub") })
		}
	case "absent folder":
		m.moveAway(folder)
	case "only":
		target.Idle = true
		m.mends = append(m.mends, func() { target.Idle = false })
	case "journal":
		m.spoilJournal(folder)
	case "catalog":
		handlers := []http.HandlerFunc{m.loseReply, answer(http.StatusServiceUnavailable, ""), answer(http.StatusUnauthorized, "")}
		m.on(m.pick("", "csw:Insert", "csw:Update", "csw:Delete"), handlers[m.random.IntN(len(handlers))])
		m.mends = append(m.mends, m.behave)
	}
}

// moveAway takes a folder elsewhere for tonight, if it is there.
func (m *model) moveAway(name string) (elsewhere string, ok bool) {
	elsewhere = filepath.Join(m.TempDir(), "away")
	if ok = os.Rename(m.path(name), elsewhere) == nil; ok {
		m.mends = append(m.mends, func() { m.must(os.Rename(elsewhere, m.path(name))) })
	}
	return elsewhere, ok
}

// spoilJournal cuts a journal short or changes one of its bytes.
func (m *model) spoilJournal(folder string) {
	names, _ := filepath.Glob(m.path(folder + "/.harvest/publish-*.log"))
	for _, name := range names {
		data, err := os.ReadFile(name)
		if m.must(err); len(data) == 0 {
			continue
		}
		lines := strings.SplitAfter(string(data), "\n")
		if at := m.random.IntN(len(data)); m.random.IntN(2) == 0 {
			data = data[:at]
		} else {
			data[at] = 0
		}
		for _, line := range lines {
			if fields := strings.Split(line, `"`); len(fields) > 3 && !strings.Contains("\n"+string(data), "\n"+line) {
				m.forgotten[fields[3]] = true
			}
		}
		m.must(os.WriteFile(name, data, 0o666))
	}
}
