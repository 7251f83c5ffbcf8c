package main

import (
	"testing"

	"github.com/harvest/harvest/internal/sample"
)

func TestThreddsRecordsPassTheCheckUnlessNoFill(t *testing.T) {
	server := sample.NewThredds(sample.ThreddsOptions{})
	server.Put(sample.Dataset{Path: "a.nc"})
	catalog, dir := serve(t, server)+"/thredds/", t.TempDir()
	harvest(t, 0, "thredds", catalog, "-o", dir, "--no-fill").says("identifiers: 1 missing")
	harvest(t, 0, "thredds", catalog, "-o", dir).says("1 updated")
	harvest(t, 0, "check", dir)
}
