package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/mirror/changelog"
	"github.com/harvest/harvest/internal/source/csw"
)

// Action is what happened to a record.
type Action string

// The actions.
const (
	Inserted  Action = "inserted"
	Updated   Action = "updated"
	Withdrawn Action = "withdrawn"
	Withheld  Action = "withheld" // by the gate
	Failed    Action = "failed"
)

// Change is the outcome for one record.
type Change struct {
	Action     Action `json:"action"`
	File       string `json:"file,omitempty"` // relative to the folder
	Identifier string `json:"identifier,omitempty"`
	Cause      string `json:"cause,omitempty"` // why it failed or was withheld
}

// Report sums up a run.
type Report struct {
	Target string `json:"target"` // the catalog's URL, without credentials
	Name   string `json:"name,omitempty"`
	DryRun bool   `json:"dry_run,omitempty"`

	Outcome  downloader.Outcome `json:"outcome"`
	Reason   string             `json:"reason,omitempty"` // Err in words, unless the run was interrupted
	Started  time.Time          `json:"started,omitzero"`
	Finished time.Time          `json:"finished,omitzero"`
	// LastCompleteRun is when the last complete run started, which may be this one.
	LastCompleteRun time.Time `json:"last_complete_run,omitzero"`

	Inserted  int `json:"inserted"`
	Updated   int `json:"updated"`
	Unchanged int `json:"unchanged"`
	Withdrawn int `json:"withdrawn"`
	Withheld  int `json:"withheld"`
	Failed    int `json:"failed"`
	// Gone counts the published records that have left the folder and are still
	// in the catalog, unless another folder of the job holds them.
	Gone int `json:"gone"`
	// Verified counts the records that the catalog was asked about, and Lost those of
	// them that it lacked. These are sent again, and so counted above too.
	Verified int `json:"verified"`
	Lost     int `json:"lost"`
	// WithErrors counts the records sent that break a general rule of the check.
	WithErrors int `json:"with_errors"`
	// Records counts all that the folder answers for in the catalog, after the run.
	Records int `json:"records"`

	// Unsent are the first of the records that failed or were withheld.
	Unsent  []Change `json:"unsent,omitempty"`
	Notices []string `json:"notices,omitempty"`
	// Problems are tied to no record, such as a refused prune. They make the
	// run partial.
	Problems []string `json:"problems,omitempty"`

	Err error `json:"-"` // why the run could not start or go on
}

// Label is what the target is called in messages, in the log and in its status.
func (r *Report) Label() string { return cmp.Or(r.Name, r.Target) }

// conclude gives the report its outcome. A run in which the catalog neither took
// nor confirmed a record has come to nothing.
func (r *run) conclude(ctx context.Context) {
	report := r.report
	confirmed := report.Verified
	if report.DryRun {
		confirmed = report.Unchanged
	}
	switch report.Finished = now(); {
	case report.Err != nil && ctx.Err() != nil:
		report.Outcome = downloader.Interrupted
		return
	case report.Err == nil && report.Failed+report.Withheld+len(report.Problems) == 0:
		report.Outcome = downloader.Complete
	case report.Inserted+report.Updated+report.Withdrawn+report.Withheld+confirmed == 0:
		report.Outcome = downloader.Nothing
	default:
		report.Outcome = downloader.Partial
	}
	if report.Err != nil {
		report.Err = r.scrub(report.Err)
		report.Reason = report.Err.Error()
	} else if report.Outcome == downloader.Complete && r.sends() {
		report.LastCompleteRun = report.Started
	}
}

const (
	maxCause  = 600 // characters
	maxUnsent = 50
)

func (r *run) scrub(err error) error {
	if r.to == nil {
		return err
	}
	return r.to.client.Scrub(err)
}

func (r *run) cause(err error) string { return fmt.Sprintf("%.*s", maxCause, r.scrub(err)) }

func (r *run) fail(file, identifier string, err error) {
	logged := changelog.Failed
	if errors.Is(err, errRefused) || fetch.Status(err) != 0 && csw.Refused(err) {
		logged = changelog.Refused
	}
	r.tellAs(logged, Change{Action: Failed, File: file, Identifier: identifier, Cause: r.cause(err)})
}

var loggedAs = map[Action]string{Inserted: changelog.Sent, Updated: changelog.Sent, Withdrawn: changelog.Withdrawn, Withheld: changelog.Withheld}

func (r *run) tell(change Change) { r.tellAs(loggedAs[change.Action], change) }

func (r *run) tellAs(logged string, change Change) {
	r.log(logged, change.File, change.Identifier, change.Cause)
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
	case Withheld:
		r.report.Withheld++
	}
	if change.Action == Failed || change.Action == Withheld {
		if r.failedFiles.Add(change.File); len(r.report.Unsent) < maxUnsent {
			r.report.Unsent = append(r.report.Unsent, change)
		}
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
