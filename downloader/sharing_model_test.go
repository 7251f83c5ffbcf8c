package downloader_test

import (
	"maps"
	"regexp"
	"slices"
	"testing"

	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/modifiers"
)

// TestModelOfOverlappingSources lets three sources with random filters and chains
// prune one folder, together and in turn.
func TestModelOfOverlappingSources(t *testing.T) {
	forEachSeed(t, func(t *testing.T, seed uint64) {
		m := &overlapModel{model: newModel(t, seed), selects: map[string]string{}, chains: map[string][]downloader.Modifier{}, wanted: map[string][]string{}}
		m.remove("Best.xml")
		m.d.PruneExcluded, m.d.ForcePrune = true, true
		names := []string{"A", "B", "C"}
		for range 25 {
			m.changeSomething(pick(m.model, names...))
			m.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
			m.night(names[:1+m.IntN(len(names))]...)
		}

		clear(m.chains)
		for range 3 {
			if pick(m.model, true, false) {
				m.night(names...)
				continue
			}
			for _, name := range names {
				m.night(name)
			}
		}
		want := slices.Concat(m.wanted["A"], m.wanted["B"], m.wanted["C"])
		slices.Sort(want)
		if got := slices.Sorted(maps.Values(m.identifiers())); !slices.Equal(got, slices.Compact(want)) {
			t.Errorf("the folder has %v, want each of %v once", m.identifiers(), want)
		}
	})
}

type overlapModel struct {
	*model
	selects map[string]string
	chains  map[string][]downloader.Modifier
	wanted  map[string][]string // what each source listed when it last ran
}

func (m *overlapModel) changeSomething(source string) {
	switch datasets := m.Datasets(); m.IntN(6) {
	case 0:
		m.addDataset()
	case 1:
		if len(datasets) > 3 {
			m.Delete(pick(m.model, datasets...).Path)
		}
	case 2:
		m.edit(pick(m.model, datasets...).Path, true)
	case 3, 4:
		m.selects[source] = pick(m.model, "a", "[ab]", "[bc]", ".*o", "")
	case 5:
		m.chains[source] = pick(m.model, nil, []downloader.Modifier{modifiers.ToISO19139})
	}
}

// night runs some sources together. Whatever any source last listed must be there afterwards.
func (m *overlapModel) night(sources ...string) {
	var tasks []downloader.Task
	for _, name := range sources {
		task := m.overlapping(name, m.selects[name]+".")
		task.Downloader.Modifiers = m.chains[name]
		tasks, m.wanted[name] = append(tasks, task), nil
		for _, dataset := range m.Datasets() {
			if regexp.MustCompile("^" + m.selects[name] + ".").MatchString(dataset.Path) {
				m.wanted[name] = append(m.wanted[name], dataset.Path)
			}
		}
	}
	for _, report := range downloader.RunAll(m.Context(), tasks...) {
		if !report.ListingComplete || report.Failed > 0 {
			m.Fatalf("report %+v", report)
		}
	}
	have := slices.Collect(maps.Values(m.identifiers()))
	for name, wanted := range m.wanted {
		for _, identifier := range wanted {
			if !slices.Contains(have, identifier) {
				m.Fatalf("after a run of %v, %s lacks %s: %v", sources, name, identifier, m.identifiers())
			}
		}
	}
}
