package modifiers

import (
	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/record/fill"
	"github.com/harvest/harvest/internal/record/iso"
)

// Fill adds from the listing what the record lacks: its identifier and title, for
// which the file's name may stand in; links to OPeNDAP, HTTP, WMS, WCS and NCSS; and
// a THREDDS catalog's summary, keywords, creator, publisher, rights, date, box
// and period. It overwrites nothing.
var Fill = downloader.Modifier(func(r *downloader.Record) error {
	return fill.Record(iso.DraftOf(r), fill.Dataset{ID: r.ID, Name: r.Name, FileName: r.FileName, Access: r.Access, Metadata: r.Metadata})
}).Named("fill", "with catalog metadata")
