package downloader_test

import (
	"bytes"
	"testing"

	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/modifiers"
)

func TestEditedRecordStoredRespeltStaysUntilItChanges(t *testing.T) {
	s := newSite(t, scanned("a.nc"))
	wrapTag := func(r *downloader.Record) error {
		return r.SetBytes(bytes.Replace(r.Bytes(), []byte(" xmlns:gco="), []byte("\r\n  xmlns:gco="), 1))
	}
	respell := func(r *downloader.Record) error { // as format 1 was written
		respelt, err := iso.DraftOf(r).Respelt()
		if err != nil {
			return err
		}
		return r.SetBytes(respelt.Bytes)
	}
	empty := must(modifiers.Replace("//gmd:abstract", "(?s).+", ""))
	s.d.Modifiers = []downloader.Modifier{wrapTag, empty, respell}
	s.run(counts{Added: 1})
	before := s.snap()

	s.d.Modifiers = []downloader.Modifier{wrapTag, empty}
	s.run(counts{Unchanged: 1})
	s.requireUntouched(before)

	s.d.Modifiers = []downloader.Modifier{wrapTag, must(modifiers.Set("//gmd:abstract", "New", nil))}
	s.run(counts{Updated: 1})
}
