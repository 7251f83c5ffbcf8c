package collectors

import (
	"fmt"
	"strings"
	"time"
)

// cswCriteria are the checked filters of a CSW or GeoNetwork.
type cswCriteria struct {
	filter
	text string
	box  *BBox
}

func newCSWCriteria(query string, box *BBox, selects []string, after, before time.Time) (cswCriteria, error) {
	if box != nil {
		if err := box.check(); err != nil {
			return cswCriteria{}, err
		}
	}
	filter, err := newFilter(selects, after, before)
	return cswCriteria{filter, strings.Join(strings.Fields(query), " "), box}, err
}

func (c cswCriteria) source(name, url, variant string) Source {
	return Source{
		Name: name, URLs: []string{url}, Variant: variant,
		Filter: fmt.Sprintf("%s search=%q", c.filter, c.search()), MayBeEmpty: c.hasDates() || c.search() != "",
	}
}

// search words the criteria that only a server can apply.
func (c cswCriteria) search() string {
	var parts []string
	if c.text != "" {
		parts = append(parts, fmt.Sprintf("the text %q", c.text))
	}
	if c.box != nil {
		parts = append(parts, "the box "+c.box.String())
	}
	return strings.Join(parts, " and ")
}
