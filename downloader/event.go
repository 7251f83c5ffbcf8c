package downloader

import (
	"time"

	"github.com/harvest/harvest/internal/mirror/changelog"
)

// Event is what happened to one record, or to a part of the listing that
// failed. A change to a file is reported once it is safely on the disk.
type Event struct {
	Time   time.Time `json:"time"`
	Source string    `json:"source"`
	Kind   EventKind `json:"change"`
	// File is relative to the folder, with forward slashes. PreviousFile is the
	// name that the record has given up, if any.
	File         string `json:"file,omitempty"`
	PreviousFile string `json:"previous_file,omitempty"`
	URL          string `json:"url,omitempty"`
	ID           string `json:"id,omitempty"` // as the listing gives it, if the URL does not show it
	Identifier   string `json:"identifier,omitempty"`
	// PreviousIdentifier is set if an update has changed the identifier.
	PreviousIdentifier string `json:"previous_identifier,omitempty"`
	// Fields names what an update changed: "title", "abstract", "box", "period",
	// "links" or "identifier", or if none of those "other".
	Fields []string `json:"fields,omitempty"`
	// Until is when a held record may be removed.
	Until time.Time `json:"until,omitzero"`
	// Step is the modifier that dropped the record.
	Step string `json:"step,omitempty"`
	// Reason is the cause of a failure, drop, removal or repair.
	Reason string `json:"reason,omitempty"`
	// Err is the failure.
	Err error `json:"-"`
	// Path is where File can be read while the event is being handled, for
	// storing the record elsewhere. It is empty in a dry run and after a removal.
	Path string `json:"-"`
}

// EventKind is the kind of an [Event].
type EventKind string

// The kinds of event. Each listed record has one of the first six. A new record
// may be Renamed after it was Added, if another turns out to want its name, or
// Dropped and Removed, if a better one has its unique value.
const (
	Added     EventKind = "added"
	Updated   EventKind = "updated"
	Renamed   EventKind = "renamed"
	Unchanged EventKind = "unchanged"
	Dropped   EventKind = "dropped"
	Failed    EventKind = "failed"
	Removed   EventKind = "removed"
	Held      EventKind = "held" // missing, and kept until the PruneDelay is over
)

func (e Event) logLine() changelog.Line {
	return changelog.Line{
		Time: e.Time, Source: e.Source, Change: string(e.Kind), File: e.File, PreviousFile: e.PreviousFile, URL: e.URL, ID: e.ID,
		Identifier: e.Identifier, PreviousIdentifier: e.PreviousIdentifier, Fields: e.Fields, Until: e.Until, Step: e.Step, Reason: e.Reason,
	}
}
