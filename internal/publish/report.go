package publish

// Action is what happened to a record.
type Action string

// The actions.
const (
	Inserted  Action = "inserted"
	Updated   Action = "updated"
	Withdrawn Action = "withdrawn"
	Failed    Action = "failed"
)

// Change is the outcome for one record.
type Change struct {
	Action     Action `json:"action"`
	File       string `json:"file,omitempty"` // relative to the folder
	Identifier string `json:"identifier,omitempty"`
	Cause      string `json:"cause,omitempty"` // of a failure
}

// Report sums up a run.
type Report struct {
	Target string `json:"target"` // the catalog's URL, without credentials

	Inserted  int `json:"inserted"`
	Updated   int `json:"updated"`
	Unchanged int `json:"unchanged"`
	Withdrawn int `json:"withdrawn"`
	Failed    int `json:"failed"`
	// Gone counts the published records that have left the folder and are
	// still in the catalog.
	Gone int `json:"gone"`

	Notices []string `json:"notices,omitempty"`
	// Problems are tied to no record, such as a refused prune. They make the
	// run partial.
	Problems []string `json:"problems,omitempty"`
}
