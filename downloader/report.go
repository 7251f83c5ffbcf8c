package downloader

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/mirror/plan"
)

// ErrPartial says that a run harvested some of its source but not all.
var ErrPartial = errors.New("the harvest is partial")

// Outcome sums up a run.
type Outcome string

// The outcomes.
const (
	Complete    Outcome = "complete"
	Partial     Outcome = "partial"
	Nothing     Outcome = "nothing" // could be harvested
	Interrupted Outcome = "interrupted"
)

// Report sums up one source's run. Its size is bounded; each single change goes
// to [XmlDownloader.OnEvent].
type Report struct {
	Source  string  `json:"source"`
	Dir     string  `json:"dir,omitempty"`
	DryRun  bool    `json:"dry_run,omitempty"`
	Outcome Outcome `json:"outcome"`
	// Reason says why the run stopped or found nothing, if Failures do not.
	Reason string `json:"reason,omitempty"`
	// Err is nil exactly if the run was Complete.
	Err error `json:"-"`

	Started  time.Time `json:"started"`
	Finished time.Time `json:"finished"`
	// LastComplete is when the latest run with a complete listing started, and
	// LastCompleteRun the latest whose outcome was Complete.
	LastComplete    time.Time `json:"last_complete,omitzero"`
	LastCompleteRun time.Time `json:"last_complete_run,omitzero"`

	Listed          int  `json:"listed"`
	ListingComplete bool `json:"listing_complete"`

	Added     int `json:"added"`
	Updated   int `json:"updated"`
	Renamed   int `json:"renamed"`
	Unchanged int `json:"unchanged"`
	Dropped   int `json:"dropped"`
	Removed   int `json:"removed"`
	// Failed counts records, and parts of the listing such as catalogs.
	Failed int `json:"failed"`

	// Files is how many files the source now has. Of those, Withdrawn are of
	// records that have left the source, DroppedFiles of records now dropped,
	// and Excluded of records outside the filters. Only a complete listing shows
	// the last three.
	Files        int `json:"files"`
	Withdrawn    int `json:"withdrawn"`
	DroppedFiles int `json:"dropped_files"`
	Excluded     int `json:"excluded"`
	// Held counts the files of a sudden loss, which wait out the PruneDelay, and
	// HeldUntil says from when they will go. SuddenLoss is how many went missing in
	// this run, if they are over a tenth of the source.
	Held       int         `json:"held"`
	HeldUntil  []HeldGroup `json:"held_until,omitempty"`
	SuddenLoss int         `json:"sudden_loss,omitempty"`
	// Missed counts the records that the listing lacked and the source still serves.
	Missed int `json:"missed,omitempty"`
	// KeptForOthers counts the files of records that this source no longer lists
	// and another in the folder may.
	KeptForOthers int `json:"kept_for_others"`
	// MissingID and SharedID count the files without an identifier, and those
	// that share theirs with another in the folder.
	MissingID int `json:"missing_identifier"`
	SharedID  int `json:"shared_identifier"`

	// Reidentified counts the updated records whose identifier has changed, which
	// catalogs take for new ones. NewIdentifiers lists the first twenty.
	Reidentified   int                `json:"reidentified,omitempty"`
	NewIdentifiers []IdentifierChange `json:"new_identifiers,omitempty"`

	Skips    []Skip         `json:"skips,omitempty"`
	Drops    []StepCount    `json:"drops,omitempty"`
	Notes    []StepCount    `json:"notes,omitempty"`
	Failures []FailureGroup `json:"failures,omitempty"`
	// Problems make the run partial without being one record's, such as a
	// refusal to prune. Notices do not.
	Problems []string `json:"problems,omitempty"`
	Notices  []string `json:"notices,omitempty"`
}

// HeldGroup counts the held records that may be removed from one time on.
type HeldGroup struct {
	Until   time.Time `json:"until"`
	Records int       `json:"records"`
}

// IdentifierChange is a file whose record has a new identifier.
type IdentifierChange struct {
	File     string `json:"file"`
	Previous string `json:"previous_identifier"`
	Now      string `json:"identifier"`
}

// Skip counts what the collector left out for one reason.
type Skip struct {
	Verdict  collectors.Verdict `json:"verdict"`
	Reason   string             `json:"reason,omitempty"`
	Records  int                `json:"records"`
	Catalogs int                `json:"catalogs"`
}

// StepCount counts the records that one modifier dropped, or noted, for one reason.
type StepCount struct {
	Step    string `json:"step"`
	Reason  string `json:"reason"`
	Records int    `json:"records"`
}

// FailureGroup holds failures whose causes differ in details at most.
type FailureGroup struct {
	Count int `json:"count"`
	// First lists the first twenty.
	First []Failure `json:"first"`
}

// Failure is a record or a part of the listing that could not be had.
type Failure struct {
	URL   string `json:"url"`
	Cause string `json:"cause"`
}

// harvested counts the records that were dealt with.
func (r *Report) harvested() int { return r.Added + r.Updated + r.Renamed + r.Unchanged + r.Dropped }

func (r *Report) setCensus(census plan.Census) {
	r.Files, r.MissingID, r.SharedID = census.Files, census.MissingID, census.SharedID
}

func (r *Report) setKept(kept plan.Kept) {
	r.Withdrawn, r.DroppedFiles, r.Excluded, r.KeptForOthers = kept.Withdrawn, kept.Dropped, kept.Excluded, kept.ForOthers
	r.SuddenLoss = kept.SuddenLoss
	for _, until := range slices.SortedFunc(maps.Keys(kept.Held), time.Time.Compare) {
		r.Held, r.HeldUntil = r.Held+kept.Held[until], append(r.HeldUntil, HeldGroup{until.Truncate(time.Second), kept.Held[until]})
	}
}
