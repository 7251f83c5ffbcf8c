package fill

import (
	"github.com/beevik/etree"

	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/record/listing"
)

// Contact names party as the one to ask about the record and about its dataset,
// where the record names nobody. Unlike a creator, it is given no other role.
func Contact(draft *iso.Draft, party listing.Party) error {
	fields := *draft.Fields()
	return draft.Edit(func(doc *etree.Document) (changed bool, err error) {
		main := iso.Main(doc)
		if main == nil {
			return false, nil
		}
		w := &writer{Fields: fields, main: main, mdb: iso.MDBNamespace(main)}
		w.fillContact(party)
		return w.changed, nil
	})
}

func (w *writer) fillContact(party listing.Party) {
	contact := w.vacant(w.main, "mdb:contact")
	if contact == nil && !w.HasContact { // a link, which catalogs do not follow
		contact = w.insert(w.main, "mdb:contact")
	}
	w.addParty(contact, party, "pointOfContact")
	w.addParty(w.vacant(w.identification(), "mri:pointOfContact"), party, "pointOfContact")
}
