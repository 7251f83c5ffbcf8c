package build

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/harvest/harvest/internal/record/cf"
)

var (
	abstractNames = []string{"summary", "abstract", "description"}
	creationNames = []string{"date_created", "creation_date"}
	doiNames      = []string{"doi", "identifier_product_doi"}
	uuidNames     = []string{"tracking_id", "uuid"}
)

func (r *record) identification() {
	r.in("citation/CI_Citation", r.citation)
	r.text("abstract", r.abstract())
	r.text("credit", cmp.Or(r.attribute("acknowledgement", "acknowledgment", "acknowledgements", "acknowledgments"), r.catalog.Text("funding")))
	for _, creator := range r.creators() {
		r.party("pointOfContact", creator, "pointOfContact")
	}
	r.keywords()
	r.text("resourceConstraints/MD_LegalConstraints/useLimitation",
		cmp.Or(r.attribute("license", "licence", "distribution_statement"), r.catalog.Text("rights")))
	if r.dataType() != "" {
		r.code("spatialRepresentationType", "MD_SpatialRepresentationTypeCode", representation(r.dataType()))
	}
	r.text("language", "eng")
	for _, topic := range r.topics() {
		r.value("topicCategory/MD_TopicCategoryCode", topic)
	}
	r.extent()
	r.text("supplementalInformation", r.supplement())
}

func (r *record) title() string {
	return cmp.Or(oneLine(r.attribute("title")), oneLine(r.Name), r.Identifier)
}

func (r *record) citation() {
	r.text("title", r.title())
	if name := oneLine(r.Name); name != r.title() {
		r.text("alternateTitle", name)
	}
	r.citationDates()
	r.text("edition", r.attribute("product_version"))
	r.identifier(r.attribute("naming_authority"), r.attribute("id"))
	r.identifier("DOI", r.attribute(doiNames...))
	r.identifier("", r.attribute(uuidNames...))
	r.identifier(cmp.Or(r.catalog.Authority, r.attribute("naming_authority")), r.ID)
	r.citedParties()
	r.text("otherCitationDetails", paragraphs(r.attribute("citation"), r.attribute("references", "reference")))
}

func (r *record) identifier(authority, code string) {
	if code != "" {
		r.in("identifier/MD_Identifier", func() {
			r.namedSource("authority", authority)
			r.text("code", code)
		})
	}
}

// namedSource writes a citation of which only the title is known, if that is.
func (w *writer) namedSource(property, title string) {
	if title != "" {
		w.in(property+"/CI_Citation", func() {
			w.text("title", title)
			w.nothing("date", "unknown")
		})
	}
}

// date returns the first of the attributes that is a date, else the catalog's
// date of that type, else zero.
func (r *record) date(catalogType string, names ...string) time.Time {
	for _, name := range names {
		if t, ok := cf.ParseDate(r.attribute(name)); ok && isWritable(t) {
			return t
		}
	}
	for _, date := range r.catalog.Dates {
		if date.Type == catalogType && isWritable(date.Time) {
			return date.Time
		}
	}
	return time.Time{}
}

func isWritable(t time.Time) bool { return t.After(time.Time{}) && t.UTC().Year() <= 9999 }

func (r *record) created() time.Time { return r.date("created", creationNames...) }

func (r *record) issued() time.Time { return r.date("issued", "date_issued") }

func (r *record) revised() time.Time {
	if t := r.date("modified", "date_modified", "date_update"); !t.IsZero() || !isWritable(r.Modified) {
		return t
	}
	return r.Modified
}

// dateStamp falls back on 1970, as CKAN refuses a record that has none.
func (r *record) dateStamp() time.Time {
	for _, t := range []time.Time{r.date("metadatamodified", "date_metadata_modified"), r.revised(), r.created(), r.issued()} {
		if !t.IsZero() {
			return t
		}
	}
	return time.Unix(0, 0)
}

func (r *record) citationDates() {
	written := false
	write := func(dateType string, t time.Time) {
		if !t.IsZero() {
			written = true
			r.in("date/CI_Date", func() {
				r.dateTime("date", t)
				r.code("dateType", "CI_DateTypeCode", dateType)
			})
		}
	}
	write("creation", r.created())
	write("publication", r.issued())
	write("revision", r.revised())
	if !written {
		r.nothing("date", "unknown")
	}
}

func (r *record) abstract() string {
	if text := cmp.Or(r.attribute(abstractNames...), r.catalog.Text("summary"), r.catalog.Text("")); text != "" {
		return text
	}
	const maxNamed = 20
	text, names := strings.TrimSuffix(r.title(), ".")+".", r.quantities()
	if len(names) > maxNamed {
		names = append(names[:maxNamed], fmt.Sprintf("and %d more", len(names)-maxNamed))
	}
	if len(names) > 0 {
		text += " Variables: " + strings.Join(names, ", ") + "."
	}
	return text
}

// supplement holds what ISO has no place for, and what lost its place to the file's text.
func (r *record) supplement() string {
	texts := []string{r.attribute("comment")}
	for _, d := range r.catalog.Documentation {
		if d.Text != r.abstract() && !slices.Contains([]string{"rights", "funding", "history", "processing_level"}, d.Type) {
			texts = append(texts, d.Text)
		}
	}
	var facts []string
	// Its place would be MD_ImageDescription, which pycsw 3 refuses without a cloud cover.
	if level := cmp.Or(r.attribute("processing_level"), r.catalog.Text("processing_level")); level != "" {
		facts = append(facts, "processing_level: "+level)
	}
	for _, name := range []string{"date_created", "date_issued", "date_modified"} {
		value := r.attribute(name)
		if _, isDate := cf.ParseDate(value); value != "" && !isDate {
			facts = append(facts, name+": "+value)
		}
	}
	for _, name := range []string{
		"Conventions", "time_coverage_duration", "time_coverage_resolution",
		"geospatial_lat_resolution", "geospatial_lon_resolution", "geospatial_vertical_resolution", "spatial_resolution",
	} {
		if value := r.attribute(name); value != "" {
			facts = append(facts, name+": "+value)
		}
	}
	return paragraphs(append(texts, strings.Join(facts, "\n"))...)
}

func (r *record) dataType() string { return cmp.Or(r.attribute("cdm_data_type"), r.catalog.DataType) }

func representation(dataType string) string {
	switch strings.ToLower(dataType) {
	case "grid", "image", "swath", "radial":
		return "grid"
	}
	return "vector"
}

var topicCategories = strings.Fields(`farming biota boundaries climatologyMeteorologyAtmosphere economy elevation environment
	geoscientificInformation health imageryBaseMapsEarthCover intelligenceMilitary inlandWaters location oceans planningCadastre
	society structure transportation utilitiesCommunication`)

// topics are those that the file names. ISO demands one, so the default is ncISO's.
func (r *record) topics() []string {
	named := strings.Fields(strings.NewReplacer(",", " ", ";", " ").Replace(strings.ToLower(r.attribute("ISO_Topic_Categories", "iso_topic_category"))))
	topics := slices.DeleteFunc(slices.Clone(topicCategories), func(topic string) bool { return !slices.Contains(named, strings.ToLower(topic)) })
	if len(topics) > 0 {
		return topics
	}
	if slices.ContainsFunc(r.Variables, func(v *cf.Variable) bool { return strings.HasPrefix(v.Attributes.Text("standard_name"), "sea_") }) {
		topics = []string{"oceans"}
	}
	return append(topics, "climatologyMeteorologyAtmosphere")
}
