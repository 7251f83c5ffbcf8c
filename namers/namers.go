// Package namers has ready-made ways to name a record's file.
//
// The downloader makes every name safe, ends it in .xml, and adds a suffix where
// names collide, so a namer need only say what the name should be.
package namers

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/mirror/filename"
	"github.com/harvest/harvest/internal/record/template"
)

// The ready-made namers. A nil Namer gives each collector's default name.
var (
	// Basename uses the last segment of the record's URL, as metadown does.
	Basename = downloader.Namer(basename).Named("basename")
	// ID uses the dataset's ID with _ for / and the ending .iso.xml, as
	// thredds_iso_harvester does.
	ID = downloader.Namer(id).Named("id")
	// FileIdentifier uses the record's own identifier, or else the default name.
	FileIdentifier = downloader.Namer(fileIdentifier).Named("file-identifier")
	// GeoNetworkID gives GeoNetwork-<numeric id>.xml, as metadown does.
	GeoNetworkID = downloader.Namer(geoNetworkID).Named("geonetwork-id")
)

func basename(r *downloader.Record) (string, error) {
	location, err := url.Parse(r.URL)
	if err != nil {
		return "", err
	}
	if r.ID != "" && location.Fragment == r.ID { // an entry of a THREDDS catalog, such as a series
		return path.Base(r.ID), nil
	}
	return path.Base(location.Path), nil
}

func id(r *downloader.Record) (string, error) {
	if r.ID == "" {
		return "", errors.New("the listing gives the record no ID")
	}
	return filename.Flat(r.ID) + ".iso.xml", nil
}

func fileIdentifier(r *downloader.Record) (string, error) {
	return filename.Flat(cmp.Or(r.FileIdentifier(), r.FileName)), nil
}

func geoNetworkID(r *downloader.Record) (string, error) {
	if r.InternalID == "" {
		return "", errors.New("the listing gives no numeric id; only GeoNetwork's own search does")
	}
	return filename.Flat("GeoNetwork-" + r.InternalID), nil
}

// Tables are what a template's lookup function reads, by table name and key.
type Tables = map[string]map[string]string

// Template returns a namer that evaluates a text/template, such as
// "{{.Host}}/{{.FileIdentifier}}". A slash written in the template makes a folder;
// one inside a value never does. docs/shaping.md lists the fields and functions.
func Template(text string, tables Tables) (downloader.Namer, error) {
	t, err := template.Path(text, tables)
	if err != nil {
		return nil, err
	}
	return downloader.Namer(t.Execute).Named("template", text, t.Inputs), nil
}

// Parse returns the namer that the command line means by spec: the name of a
// ready-made one, or a template.
func Parse(spec string, tables Tables) (downloader.Namer, error) {
	if strings.Contains(spec, "{{") {
		return Template(spec, tables)
	}
	namer, known := map[string]downloader.Namer{
		"default": nil, "basename": Basename, "id": ID, "file-identifier": FileIdentifier, "geonetwork-id": GeoNetworkID,
	}[strings.ToLower(strings.TrimSpace(spec))]
	if !known {
		return nil, fmt.Errorf("there is no namer %q; use default, basename, id, file-identifier, geonetwork-id or a template such as '{{.ID}}'", spec)
	}
	return namer, nil
}
