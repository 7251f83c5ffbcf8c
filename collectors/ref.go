package collectors

import (
	"context"
	"time"

	"github.com/harvest/harvest/internal/record/listing"
)

// Ref is what a listing knows of one record, and says how to get it: from the
// first of Content, Loader and Obtain that is set, or else by downloading URL.
type Ref struct {
	// URL returns the record's XML. It holds no credentials.
	URL string `json:"url"`
	// Key identifies the record from run to run, wherever it is listed. If it
	// is empty, URL stands in; a Ref with neither is an error.
	Key string `json:"-"`
	// FileName is the name the record gets unless a namer gives it another.
	FileName string `json:"-"`
	// Path is where the record lies within its source, whatever the host. A record
	// that arrives with the Path of one that has left keeps that one's file. If it
	// is empty, FileName stands in.
	Path string `json:"-"`

	// ID is the THREDDS dataset ID or the catalog's identifier.
	ID string `json:"id"`
	// InternalID is GeoNetwork's numeric id.
	InternalID string `json:"internal_id,omitempty"`
	// Name is the dataset's name or title in the listing.
	Name     string    `json:"name"`
	Modified time.Time `json:"modified,omitzero"`
	// Size is that of the data, not of the record, in bytes.
	Size   int64    `json:"size,omitempty"`
	Access []Access `json:"access,omitempty"`
	// Metadata is what else the listing says about the dataset, or nil. Refs may
	// share it, so it must not be changed. Version has to cover it.
	Metadata *Metadata `json:"-"`
	// Columns are the other cells of a table's row, by lower-case heading.
	Columns map[string]string `json:"columns,omitempty"`

	// Fill asks the downloader to complete the record from this Ref, before any
	// modifier, if it lacks an identifier, a title or, coming from ncISO, any data link.
	Fill bool `json:"-"`

	// Version changes whenever the listing shows that the record may have. If
	// it is empty, the listing cannot tell and the record is always fetched.
	Version string `json:"-"`
	// Group names the part of the source that listed the record, such as one
	// catalog. A collector yields a group's records together.
	Group string `json:"-"`

	// Content is the record itself, if the listing carried it.
	Content []byte `json:"-"`
	// Loader, if set, fetches the record along with others that have the same Loader.
	Loader Loader `json:"-"`
	// Obtain, if set, gets a record that takes more than a plain download.
	Obtain ObtainFunc `json:"-"`
}

// ObtainFunc gets the record of ref, with any requests of the session, and passes
// it to accept, which returns an error if it is not a whole ISO record. It may
// return validators, and [ErrNotModified] when they come back as known and still
// hold. It must be safe for concurrent use.
type ObtainFunc func(ctx context.Context, session *Session, ref Ref, known Validators, accept func(record []byte) error) (Validators, error)

// Access is a way to reach a dataset's data: a Service, whose type is spelt as in
// the catalog, such as "OPENDAP" or "WMS", and its URL.
type Access = listing.Access

// Loader fetches many records in few requests. Its dynamic type must be
// comparable, and Load must be safe for concurrent use.
type Loader interface {
	// Load returns one result for each ref, in order.
	Load(ctx context.Context, refs []Ref) []Loaded
}

// Loaded is a record's bytes, or why there are none.
type Loaded struct {
	Content []byte
	Err     error
}
