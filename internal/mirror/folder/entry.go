package folder

import (
	"cmp"
	"io/fs"

	"github.com/harvest/harvest/internal/mirror/digest"
)

// Entry is what the state remembers of one record of one source. Its JSON form
// is part of the stored format, described in docs/state.md.
type Entry struct {
	Source digest.Sum `json:"source"`
	Key    digest.Sum `json:"key"`
	Server uint32     `json:"server,omitempty"` // see Source.serverOf
	Stored

	// Chain and Listing are what the record was made from when it was last
	// checked. A zero Listing forces a fetch.
	Chain        digest.Sum `json:"chain,omitzero"`
	Listing      digest.Sum `json:"listing,omitzero"`
	ETag         string     `json:"etag,omitempty"`
	LastModified string     `json:"last_modified,omitempty"`
	Checked      int64      `json:"checked,omitempty"` // Unix microseconds

	Group         digest.Sum `json:"group,omitzero"`
	ListedUnder   digest.Sum `json:"listed_under,omitzero"`   // the filters that last let it through
	ExcludedUnder digest.Sum `json:"excluded_under,omitzero"` // the filters that keep it out

	// Claim is an identifier that only one record of the source may have. A
	// dropped entry wanted it, and any other holds it.
	Claim   digest.Sum `json:"claim,omitzero"`
	Dropped *Drop      `json:"dropped,omitempty"`

	// SharedAt is set in a sharer's entry, to when it was last known to list a
	// record whose file another source has.
	SharedAt int64 `json:"shared_at,omitempty"` // Unix microseconds
}

// Stored describes an entry's file. It is zero for a record that was always
// dropped: nothing but hashes is kept of those.
type Stored struct {
	File        string     `json:"file,omitempty"`
	Wanted      string     `json:"wanted,omitempty"` // the name that File has a suffix in place of
	URL         string     `json:"url,omitempty"`
	Identifier  string     `json:"identifier,omitempty"`
	DateStamp   string     `json:"date_stamp,omitempty"`
	Size        int64      `json:"size,omitempty"`
	ModTime     int64      `json:"mtime,omitempty"` // Unix nanoseconds
	Sum         digest.Sum `json:"sum,omitzero"`
	Fingerprint digest.Sum `json:"fingerprint,omitzero"` // of the content, without what changes by itself
}

func (s *Stored) wanted() string { return cmp.Or(s.Wanted, s.File) }

// setName gives the file a name, which may be other than the one it wanted.
func (s *Stored) setName(name, wanted string) {
	if s.File, s.Wanted = name, wanted; name == wanted {
		s.Wanted = ""
	}
}

func (s *Stored) matches(info fs.FileInfo) bool {
	return info.Mode().IsRegular() && info.Size() == s.Size && info.ModTime().UnixNano() == s.ModTime
}

// Drop says which step left a record out, and why.
type Drop struct {
	Step   int    `json:"step"` // its place in the chain, from 0
	Reason string `json:"reason"`
}

// line is one line of the journal. The last one for a source and key counts.
type line struct {
	Entry
	// Deleted ends the entry.
	Deleted bool `json:"deleted,omitempty"`
	// Obsolete says that File is to be removed. It is written before the
	// removal, so that a crash in between leaves no twin; it changes no entry.
	Obsolete bool `json:"obsolete,omitempty"`
}
