package fill

import (
	"slices"

	"github.com/beevik/etree"

	"github.com/harvest/harvest/internal/record/listing"
)

// fillParties puts creators and publishers where TDS 4 does. The publisher is
// also the contact if there is no creator, as catalogs insist on one.
func (w *writer) fillParties(creators, publishers []listing.Party) {
	if contacts := slices.Concat(creators, publishers); len(contacts) > 0 {
		w.fillContact(contacts[0])
	}
	citation := w.inside(w.identification(), "mri:citation")
	if len(creators) > 0 && w.vacant(citation, "cit:citedResponsibleParty") != nil {
		for _, creator := range creators {
			w.addParty(w.spare(citation, "cit:citedResponsibleParty"), creator, "originator")
		}
	}
	if len(publishers) > 0 {
		distributor := w.enter(w.distribution(), "mrd:distributor", "mrd:MD_Distributor")
		w.addParty(w.vacant(distributor, "mrd:distributorContact"), publishers[0], "publisher")
	}
}

func (w *writer) addParty(property *etree.Element, party listing.Party, role string) {
	const roleCode = "cit:role/cit:CI_RoleCode"
	switch {
	case property == nil:
	case w.mdb == "":
		class := w.add(property, "gmd:CI_ResponsibleParty")
		w.addText(class, "gmd:organisationName", party.Name)
		w.addContact(class, party)
		w.addCode(class, roleCode, role)
	default:
		class := w.add(property, "cit:CI_Responsibility")
		w.addCode(class, roleCode, role)
		organisation := w.add(class, "cit:party/cit:CI_Organisation")
		w.addText(organisation, "cit:name", party.Name)
		w.addContact(organisation, party)
	}
}

func (w *writer) addContact(parent *etree.Element, party listing.Party) {
	if party.Email == "" && party.URL == "" {
		return
	}
	contact := w.add(parent, "cit:contactInfo/cit:CI_Contact")
	w.addText(contact, "cit:address/cit:CI_Address/cit:electronicMailAddress", party.Email)
	if party.URL != "" {
		w.addOnlineResource(contact, "cit:onlineResource", party.URL)
	}
}
