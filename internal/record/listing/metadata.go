// Package listing holds what a source's listing says about a dataset, apart
// from its record.
package listing

import (
	"slices"
	"time"
)

// Access is a way to reach a dataset's data.
type Access struct {
	// Service is the type as the catalog spells it, such as "OPENDAP" or "WMS".
	Service string `json:"service"`
	URL     string `json:"url"`
}

// Metadata describes a dataset. In every list the dataset's own entries come
// before those it inherits. Many datasets may share one value, so it is read-only.
type Metadata struct {
	// Authority is the naming authority, within which the dataset's ID is unique.
	Authority     string
	Documentation []Documentation
	Keywords      []Term
	Projects      []Term
	Creators      []Party
	Publishers    []Party
	Contributors  []Party
	// Dates lack the dataset's modified date, which differs from file to file.
	Dates     []Date
	Variables []Variable
	// DataType is such as "Grid" or "Station", and DataFormat such as "NetCDF".
	DataType, DataFormat string

	// Each extent is nil unless it is given whole. An inherited one is that of the collection.
	Box      *Box
	Vertical *Vertical
	Period   *Period
}

// Documentation is a text, a link with its title, or both.
type Documentation struct {
	// Type is in lower case: "summary", "rights", "history", "funding",
	// "processing_level", another word, or empty.
	Type             string
	Text, URL, Title string
}

// Term is a word from a vocabulary, which may be unnamed.
type Term struct{ Text, Vocabulary string }

// Party is a person or an organisation. Only contributors have a role.
type Party struct{ Name, Email, URL, Role string }

// Date is an event in a dataset's life.
type Date struct {
	// Type is in lower case, such as "created", "issued" or "metadatacreated".
	Type string
	Time time.Time
}

// Variable is a quantity in the data. VocabularyName is its name in Vocabulary,
// such as a CF standard name.
type Variable struct{ Name, Description, Units, Vocabulary, VocabularyName string }

// Box is in degrees, with longitudes from -180 to 180. West is greater than East
// if it crosses the antimeridian.
type Box struct{ West, South, East, North float64 }

// Vertical is a range of heights or, if PositiveDown is set, of depths.
type Vertical struct {
	Min, Max     float64
	Units        string
	PositiveDown bool
}

// Period is a span of time. If it is Ongoing, End is zero, and so is the Start
// of a window that moves with the present.
type Period struct {
	Start, End time.Time
	Ongoing    bool
}

// Text returns the first documentation text of a type, such as "summary".
// m may be nil.
func (m *Metadata) Text(documentationType string) string {
	if m == nil {
		return ""
	}
	i := slices.IndexFunc(m.Documentation, func(d Documentation) bool { return d.Type == documentationType && d.Text != "" })
	if i < 0 {
		return ""
	}
	return m.Documentation[i].Text
}
