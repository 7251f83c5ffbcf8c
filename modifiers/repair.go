package modifiers

import (
	"strings"

	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/record/fill"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/record/rules"
)

// Repair mends what harvest check finds and a record's own values can put right,
// such as longitudes from 0 to 360. It leaves alone what is ambiguous, and the
// report counts its repairs by rule.
//
// The names "ckan", "pycsw" and "geonetwork" add that catalog's rules. The name
// of a rule, as the check gives it in a remedy, asks for a repair that is a guess
// or removes something.
func Repair(names ...string) (downloader.Modifier, error) {
	repair, err := rules.ParseRepair(names...)
	if err != nil {
		return nil, err
	}
	return downloader.Modifier(func(r *downloader.Record) error {
		return repair.Apply(r, iso.DraftOf(r), fill.Dataset{ID: r.ID, Name: r.Name, FileName: r.FileName})
	}).Named(strings.TrimSuffix("repair="+strings.Join(names, ","), "=")), nil
}

func parseRepair(arg string) (downloader.Modifier, error) { return Repair(strings.Split(arg, ",")...) }
