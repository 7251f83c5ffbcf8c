package collectors

import (
	"fmt"
	"strings"
	"time"
)

// searchCriteria are the checked filters of a CSW or GeoNetwork.
type searchCriteria struct {
	filter Filter
	// selects is the filter without its dates, for where the server has applied
	// those: its date need not be the record's dateStamp.
	selects       Filter
	text          string
	box           *BBox
	after, before time.Time
}

func newSearchCriteria(query string, box *BBox, selects []string, after, before time.Time) (searchCriteria, error) {
	if box != nil {
		if err := box.check(); err != nil {
			return searchCriteria{}, err
		}
	}
	filter, err := NewFilter(selects, after, before)
	undated, _ := NewFilter(selects, time.Time{}, time.Time{}) // err covers it
	return searchCriteria{filter, undated, strings.Join(strings.Fields(query), " "), box, after, before}, err
}

func (c searchCriteria) source(name, scope, url, variant string) Source {
	return Source{
		Name: name, Scope: scope, URLs: []string{url}, Variant: variant,
		Filter: fmt.Sprintf("%s search=%q", c.filter, c.search()), MayBeEmpty: c.needsSearch(),
	}
}

// needsSearch reports whether it takes more than a record's identifier to apply the criteria.
func (c searchCriteria) needsSearch() bool { return c.filter.HasDates() || c.search() != "" }

// perBox splits criteria whose box crosses the antimeridian into one for each side.
func (c searchCriteria) perBox() (each []searchCriteria) {
	if c.box == nil {
		return []searchCriteria{c}
	}
	for _, part := range c.box.parts() {
		c.box = new(BBox(part))
		each = append(each, c)
	}
	return each
}

// search words the criteria that only a server can apply.
func (c searchCriteria) search() string {
	var parts []string
	if c.text != "" {
		parts = append(parts, fmt.Sprintf("the text %q", c.text))
	}
	if c.box != nil {
		parts = append(parts, "the box "+c.box.String())
	}
	return strings.Join(parts, " and ")
}
