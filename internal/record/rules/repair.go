package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/harvest/harvest/internal/record/fill"
	"github.com/harvest/harvest/internal/record/iso"
)

// Repair is a choice of rules to mend records by. The zero value has the general ones.
type Repair struct {
	catalogs  []Catalog
	requested []*Rule
}

// ParseRepair adds to the general rules. Each name is a catalog, or a rule
// whose repair is made only on request.
func ParseRepair(names ...string) (Repair, error) {
	var r Repair
	for _, name := range names {
		name = strings.ToLower(strings.TrimSpace(name))
		if at := slices.IndexFunc(all, func(rule *Rule) bool { return rule.onRequest && rule.Name == name }); at >= 0 {
			r.requested = append(r.requested, all[at])
			// A catalog's rule starts with its name, and runs only with that catalog.
			name, _, _ = strings.Cut(name, "-")
			if _, err := ParseCatalog(name); err != nil {
				continue
			}
		}
		catalog, err := ParseCatalog(name)
		if err != nil {
			return Repair{}, fmt.Errorf("%w, or a rule as harvest check gives it in a remedy", err)
		}
		r.catalogs = append(r.catalogs, catalog)
	}
	return r, nil
}

// Host holds the record under repair, and makes the changes that are no edit of its draft.
type Host interface {
	Rewrap(root string) (removed []string, err error)
	StampWhenChanged()
	Note(text string)
}

// repairing is what a judge needs in order to edit.
type repairing struct {
	Repair
	host  Host
	names fill.Dataset
}

// Apply mends a record, and notes each rule that it mended on the host. A missing
// identifier or title comes from names.
func (r Repair) Apply(host Host, draft *iso.Draft, names fill.Dataset) error {
	j := judge{draft: draft, repair: &repairing{r, host, names}}
	j.run(r.catalogs)
	var mended []*Rule
	for _, found := range j.findings {
		if found.Repairable && !slices.Contains(mended, found.Rule) {
			mended = append(mended, found.Rule)
			host.Note("mended " + found.Name)
		}
	}
	return j.err
}
