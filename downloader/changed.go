package downloader

import (
	"slices"

	"github.com/beevik/etree"

	"github.com/harvest/harvest/internal/record/iso"
)

// changedFields names what differs between two versions of a record. See [Event.Fields].
func changedFields(old, fresh *iso.Record) (names []string) {
	for _, field := range []struct {
		name string
		same bool
	}{
		{"title", old.Title == fresh.Title},
		{"abstract", old.Abstract == fresh.Abstract},
		{"box", slices.Equal(old.Boxes, fresh.Boxes)},
		{"period", slices.Equal(old.Periods, fresh.Periods)},
		{"links", slices.Equal(linksOf(old), linksOf(fresh))},
		{"identifier", old.Identifier == fresh.Identifier},
	} {
		if !field.same {
			names = append(names, field.name)
		}
	}
	if len(names) == 0 {
		return []string{"other"}
	}
	return names
}

func linksOf(record *iso.Record) (links []string) {
	_ = record.Draft().Edit(func(doc *etree.Document) (bool, error) { // it changes nothing, and so cannot fail
		for _, linkage := range iso.Find(doc.Root(), "linkage") {
			for _, value := range linkage.ChildElements() {
				links = append(links, value.Text())
			}
		}
		return false, nil
	})
	return links
}
