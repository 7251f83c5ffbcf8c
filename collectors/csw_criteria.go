package collectors

import (
	"fmt"
	"strings"
	"time"
)

// searchCriteria are the checked filters of a CSW or GeoNetwork.
type searchCriteria struct {
	filter
	text string
	box  *BBox
}

func newSearchCriteria(query string, box *BBox, selects []string, after, before time.Time) (searchCriteria, error) {
	if box != nil {
		if err := box.check(); err != nil {
			return searchCriteria{}, err
		}
	}
	filter, err := newFilter(selects, after, before)
	return searchCriteria{filter, strings.Join(strings.Fields(query), " "), box}, err
}

func (c searchCriteria) source(name, scope, url, variant string) Source {
	return Source{
		Name: name, Scope: scope, URLs: []string{url}, Variant: variant,
		Filter: fmt.Sprintf("%s search=%q", c.filter, c.search()), MayBeEmpty: c.hasDates() || c.search() != "",
	}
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
