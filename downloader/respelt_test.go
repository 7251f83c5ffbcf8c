package downloader_test

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"os"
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
	var journal []byte // as format 1 has it
	for line := range bytes.Lines(must(os.ReadFile(s.path(".harvest/records.log")))) {
		entry := bytes.Replace(bytes.TrimSpace(line[len("checksum "):]), []byte(`,"verbatim":true`), nil, 1)
		journal = fmt.Appendf(journal, "%08x %s\n", crc32.ChecksumIEEE(entry), entry)
	}
	if err := os.WriteFile(s.path(".harvest/records.log"), journal, 0o666); err != nil {
		t.Fatal(err)
	}
	before := s.snap()

	s.d.Modifiers = []downloader.Modifier{wrapTag, empty}
	for range 2 {
		s.run(counts{Unchanged: 1})
		s.requireUntouched(before)
	}

	s.d.Modifiers = []downloader.Modifier{wrapTag, must(modifiers.Set("//gmd:abstract", "New", nil))}
	s.run(counts{Updated: 1})
}
