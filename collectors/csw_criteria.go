package collectors

import (
	"fmt"
	"strings"
	"time"
)

// searchCriteria are the checked filters of a CSW or GeoNetwork.
type searchCriteria struct {
	filter        Filter
	selects       Filter // the filter without its dates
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

// daysAround widens the dates to whole days and by that many more. A CSW is asked for
// one more, as many compare dates as text, whatever their zone and precision.
func (c searchCriteria) daysAround(days int) (after, before time.Time) {
	const day = 24 * time.Hour
	if !c.after.IsZero() {
		after = c.after.UTC().Truncate(day).AddDate(0, 0, -days)
	}
	if !c.before.IsZero() {
		before = c.before.UTC().Add(day-1).Truncate(day).AddDate(0, 0, days)
	}
	return after, before
}

// afterSearch returns the filter for a record with that dateStamp that a CSW has found.
// If the stamp is far outside the dates, the server went by another date, and that stands.
func (c searchCriteria) afterSearch(stamp time.Time) Filter {
	if after, before := c.daysAround(2); stamp.Before(after) || !before.IsZero() && stamp.After(before) {
		return c.selects
	}
	return c.filter
}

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
