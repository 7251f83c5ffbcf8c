package modifiers_test

import (
	"testing"

	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/sample"
	"github.com/harvest/harvest/internal/sample/corpus"
	"github.com/harvest/harvest/modifiers"
)

// BenchmarkChain takes a record from the bytes that arrive to those that are stored.
func BenchmarkChain(b *testing.B) {
	for _, record := range []string{"sample", "nciso"} {
		for _, chain := range []struct {
			name  string
			specs []string
			stamp bool
		}{
			{name: "plain"},
			{name: "set", specs: []string{"set=//gmd:abstract=Mirrored"}},
			{name: "recipe", specs: []string{"fill", "repair=pycsw", "unique"}, stamp: true},
		} {
			b.Run(record+"/"+chain.name, func(b *testing.B) {
				data := sample.Entry{UUID: "a"}.Record(55_000)
				if record == "nciso" {
					data = corpus.Read(b, "iso/gmi-nciso-pacioos.xml")
				}
				var steps []downloader.Modifier
				for _, spec := range chain.specs {
					step, err := modifiers.Parse(spec, modifiers.Options{})
					if err != nil {
						b.Fatal(err)
					}
					steps = append(steps, step)
				}
				b.SetBytes(int64(len(data)))
				b.ReportAllocs()
				for b.Loop() {
					if err := runChain(data, steps, chain.stamp); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func runChain(data []byte, steps []downloader.Modifier, stamp bool) error {
	r, err := downloader.NewRecord(listed, data)
	if err != nil {
		return err
	}
	for _, step := range steps {
		if err := step(r); err != nil {
			return err
		}
	}
	content, err := iso.DraftOf(r).Record()
	if err == nil && stamp {
		_, err = content.WithDateStamp("2030-01-02T03:04:05Z")
	}
	return err
}
