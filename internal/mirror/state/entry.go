// Package state defines what a folder remembers of its records. Package plan
// decides on these values, and package store keeps them.
package state

import (
	"cmp"

	"github.com/harvest/harvest/internal/mirror/digest"
)

// Entry is what is remembered of one record of one source. Its JSON form is
// part of the stored format, described in docs/state.md.
type Entry struct {
	Source digest.Sum `json:"source"`
	Key    digest.Sum `json:"key"`
	// Server tells catalogs apart, as keys such as "1" recur between them.
	Server uint32 `json:"server,omitempty"`

	// File, Wanted, URL and ID are empty for a record that has no file, so that
	// nothing but hashes is kept of what a modifier drops.
	File
	Wanted string `json:"wanted,omitempty"` // the namer's name, if the file has another
	URL    string `json:"url,omitempty"`
	ID     string `json:"id,omitempty"` // as the listing gives it, if the URL does not show it

	// Path is where the record lies within its source, whatever the host.
	Path digest.Sum `json:"path,omitzero"`
	// Chain and Listing are what the record was last made from: the namer and
	// modifiers, and the listing's entry. A zero Listing forces a fetch.
	Chain   digest.Sum `json:"chain,omitzero"`
	Listing digest.Sum `json:"listing,omitzero"`
	// Labels is the part of Listing that an edit of the record does not change.
	Labels       digest.Sum `json:"labels,omitzero"`
	ETag         string     `json:"etag,omitempty"`
	LastModified string     `json:"last_modified,omitempty"`
	Checked      int64      `json:"checked,omitempty"` // the last fetch, in Unix microseconds
	// Asked is when the record last hung or, under a time limit, was found unchanged.
	Asked int64 `json:"asked,omitempty"`

	Group       digest.Sum `json:"group,omitzero"`        // the catalog that listed it
	ListedUnder digest.Sum `json:"listed_under,omitzero"` // the filters that last let it through
	Absence

	// Unique is the value that only one record may have. A dropped entry lost it
	// to another record, and any other entry has it.
	Unique  digest.Sum `json:"claim,omitzero"`
	Dropped *Drop      `json:"dropped,omitempty"`
}

// SourceID returns the [Entry.Source] of the source with that name.
func SourceID(name string) digest.Sum { return digest.Strings(name) }

// File describes a record's file. Entries that share a file have the same.
type File struct {
	Name        string     `json:"file,omitempty"`
	Identifier  string     `json:"identifier,omitempty"`
	DateStamp   string     `json:"date_stamp,omitempty"`
	Size        int64      `json:"size,omitempty"`
	ModTime     int64      `json:"mtime,omitempty"` // Unix nanoseconds
	Sum         digest.Sum `json:"sum,omitzero"`
	Fingerprint digest.Sum `json:"fingerprint,omitzero"` // of the content, without what changes by itself
	// Verbatim says that Fingerprint is of the record as it is spelt, and not one kept from format 1.
	Verbatim bool `json:"verbatim,omitempty"`
}

// Absence says why a record is no longer listed. It is zero for one that is.
type Absence struct {
	ExcludedUnder digest.Sum `json:"excluded_under,omitzero"` // the filters that keep it out
	MissingSince  int64      `json:"missing_since,omitempty"` // Unix microseconds
	// Held is set if it went missing in a sudden loss.
	Held bool `json:"held,omitempty"`
	// Released is set if this source has pruned it, and the file stays for another.
	Released bool `json:"released,omitempty"`
}

// Drop says which step left a record out, and why.
type Drop struct {
	Step   int    `json:"step"` // its place in the chain, from 0
	Reason string `json:"reason"`
	// NotISO is set if it never reached a step, as it is a document of the kind in Reason.
	NotISO bool `json:"not_iso,omitempty"`
}

// HasFile reports whether there is an entry, and it has a file.
func (e *Entry) HasFile() bool { return e != nil && e.Name != "" }

// WantedName returns the name that the namer gave.
func (e *Entry) WantedName() string { return cmp.Or(e.Wanted, e.Name) }

// SetName gives the file a name, which may be other than the one wanted.
func (e *Entry) SetName(name, wanted string) {
	if e.Name, e.Wanted = name, wanted; name == wanted {
		e.Wanted = ""
	}
}

// Clone returns a copy to change.
func (e *Entry) Clone() *Entry { return new(*e) }
