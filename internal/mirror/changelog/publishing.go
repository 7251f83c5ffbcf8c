package changelog

// The changes of a [Line] that has a Catalog.
const (
	Sent      = "sent"
	Withdrawn = "withdrawn"
	Refused   = "refused"  // by the catalog
	Withheld  = "withheld" // by the gate
	Lost      = "lost"     // by the catalog
	Failed    = "failed"   // in any other way
)
