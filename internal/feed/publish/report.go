package publish

import (
	"fmt"
	"slices"
)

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
	// Gone counts the published records that have left the folder and are still
	// in the catalog, unless another folder of the job holds them.
	Gone int `json:"gone"`

	Notices []string `json:"notices,omitempty"`
	// Problems are tied to no record, such as a refused prune. They make the
	// run partial.
	Problems []string `json:"problems,omitempty"`

	Err error `json:"-"` // why the run could not start or go on
}

// maxCause is where a cause is cut, in characters.
const maxCause = 600

func (r *run) fail(file, identifier string, err error) {
	if r.to != nil {
		err = r.to.client.Scrub(err)
	}
	cause := fmt.Sprintf("%.*s", maxCause, err)
	r.tell(Change{Action: Failed, File: file, Identifier: identifier, Cause: cause})
}

func (r *run) tell(change Change) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch change.Action {
	case Inserted:
		r.report.Inserted++
	case Updated:
		r.report.Updated++
	case Withdrawn:
		r.report.Withdrawn++
		r.report.Gone--
	case Failed:
		r.report.Failed++
		r.failedFiles.Add(change.File)
	}
	if r.target.OnChange != nil {
		r.target.OnChange(change)
	}
}

func (r *run) hasFailed(file string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	_, failed := r.failedFiles[keyOf(file)]
	return failed
}

func (r *run) notice(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Contains(r.report.Notices, text) {
		r.report.Notices = append(r.report.Notices, text)
	}
}
