package build

import (
	"cmp"
	"slices"
	"strings"

	"github.com/harvest/harvest/internal/record/listing"
)

type party struct{ person, organisation, position, email, url string }

// parties returns who the attributes with a prefix name, such as creator_name and
// creator_email, or else who the catalog does.
func (r *record) parties(prefix, institution string, listed []listing.Party) []party {
	name := r.attribute(prefix + "_name")
	first := party{organisation: cmp.Or(r.attribute(prefix+"_institution"), institution), email: r.attribute(prefix + "_email"), url: r.attribute(prefix + "_url")}
	institutions := []string{first.organisation, institution}
	switch strings.ToLower(r.attribute(prefix + "_type")) {
	case "group", "institution":
		first.organisation = cmp.Or(name, first.organisation)
	case "position":
		first.position = name
	default:
		first.person = name
	}
	parties := []party{first}
	for _, other := range institutions {
		if other != first.organisation {
			parties = append(parties, party{organisation: other})
		}
	}
	if name == "" {
		for _, p := range listed {
			parties = append(parties, party{organisation: p.Name, email: p.Email, url: p.URL})
		}
	}
	return distinct(parties, itself)
}

func (r *record) creators() []party {
	return r.parties("creator", r.attribute("institution"), r.catalog.Creators)
}

func (r *record) publishers() []party {
	return r.parties("publisher", r.attribute("data_assembly_center"), r.catalog.Publishers)
}

// contacts puts first a party that can be written to, as catalogs show only that one.
func (r *record) contacts() {
	contacts := distinct(append(r.publishers(), r.creators()...), itself)
	slices.SortStableFunc(contacts, func(a, b party) int { return min(len(b.email), 1) - min(len(a.email), 1) })
	for _, contact := range contacts {
		r.party("contact", contact, "pointOfContact")
	}
	if len(contacts) == 0 {
		r.nothing("contact", "missing")
	}
}

func (r *record) citedParties() {
	const property = "citedResponsibleParty"
	for _, creator := range r.creators() {
		r.party(property, creator, "originator")
	}
	if name := r.attribute("principal_investigator", "pi_name"); name != "" {
		r.party(property, party{person: name, email: r.attribute("principal_investigator_email")}, "principalInvestigator")
	}
	for _, c := range r.contributors() {
		contributor := party{person: c.Name, email: c.Email, url: c.URL}
		role := slices.IndexFunc(roles, func(role string) bool { return strings.EqualFold(role, strings.ReplaceAll(c.Role, " ", "")) })
		if role < 0 {
			contributor.position = c.Role
		}
		r.party(property, contributor, roles[max(role, 0)])
	}
}

// roles is ISO's list. The first stands in for a role outside it.
var roles = strings.Fields("author resourceProvider custodian owner user distributor originator pointOfContact principalInvestigator processor publisher")

// contributors pairs the lists of names and roles. Where it cannot, as with
// "Doe, J., Roe, R.", they stay whole.
func (r *record) contributors() []listing.Party {
	whole := listing.Party{Name: r.attribute("contributor_name"), Role: r.attribute("contributor_role")}
	if whole.Name == "" {
		return r.catalog.Contributors
	}
	separator := ","
	if strings.Contains(whole.Name, ";") {
		separator = ";"
	}
	names, roles := split(whole.Name, separator), split(whole.Role, ",;")
	if len(roles) <= 1 && !slices.ContainsFunc(names, func(name string) bool { return !strings.Contains(name, " ") }) {
		roles = slices.Repeat([]string{whole.Role}, len(names))
	}
	if len(names) != len(roles) {
		return []listing.Party{whole}
	}
	contributors := make([]listing.Party, len(names))
	for i, name := range names {
		contributors[i] = listing.Party{Name: name, Role: roles[i]}
	}
	return contributors
}

func (w *writer) party(property string, p party, role string) {
	w.in(property+"/CI_ResponsibleParty", func() {
		w.text("individualName", p.person)
		w.text("organisationName", p.organisation)
		w.text("positionName", p.position)
		if p.email != "" || p.url != "" {
			w.in("contactInfo/CI_Contact", func() {
				w.text("address/CI_Address/electronicMailAddress", p.email)
				if w.onlineResource("onlineResource", PageLink("", p.url)); validURL(p.url) == "" {
					w.text("contactInstructions", p.url)
				}
			})
		}
		w.code("role", "CI_RoleCode", role)
	})
}
