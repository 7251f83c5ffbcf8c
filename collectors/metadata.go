package collectors

import "github.com/harvest/harvest/internal/record/listing"

// Metadata is what a listing says about a dataset: its Authority, Documentation,
// Keywords, Projects, Creators, Publishers, Contributors, Dates, Variables,
// DataType, DataFormat, Box, Vertical and Period. In every list the dataset's own
// entries come before those it inherits. Its method Text returns the first
// documentation of a type, such as "summary" or "rights".
type Metadata = listing.Metadata

// The parts of [Metadata].
type (
	// Documentation has a Type, a Text, and a URL with its Title.
	Documentation = listing.Documentation
	// Term is a Text from a Vocabulary.
	Term = listing.Term
	// Party has a Name, Email, URL and Role.
	Party = listing.Party
	// Date is the Time of a Type of event, such as "created".
	Date = listing.Date
	// Variable has a Name, Description and Units, and a VocabularyName in a Vocabulary.
	Variable = listing.Variable
	// Box has West, South, East and North, with longitudes from -180 to 180.
	Box = listing.Box
	// Vertical has Min, Max, Units and PositiveDown.
	Vertical = listing.Vertical
	// Period has a Start, and an End unless it is Ongoing.
	Period = listing.Period
)
