package publish

import (
	"errors"

	"github.com/harvest/harvest/internal/fetch"
)

// Kind is the protocol that a catalog is written through.
type Kind string

// The kinds of catalog.
const (
	CSW        Kind = "csw"
	GeoNetwork Kind = "geonetwork"
)

// Target is a catalog, and how to make it follow a folder.
type Target struct {
	Kind Kind
	URL  string

	Group  string // GeoNetwork: the name or id of the group that owns the records
	Public bool   // GeoNetwork: show the records to everyone

	Full       bool // send unchanged records too
	DryRun     bool // make no request and write nothing
	Prune      bool // withdraw what was published and has left the folder
	ForcePrune bool // prune even if the loss looks like a fault

	Network fetch.Settings

	// OnChange is told of each change, never concurrently. In a dry run the
	// changes are the plan.
	OnChange func(Change)
}

// Validate reports what is wrong with t, without going online.
func (t Target) Validate() error {
	return errors.ErrUnsupported
}
