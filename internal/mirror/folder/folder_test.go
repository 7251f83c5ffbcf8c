package folder

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/disk"
)

func lock(t *testing.T) *disk.Dir {
	dir, err := disk.Lock(t.TempDir())
	check(t, err)
	t.Cleanup(dir.Close)
	return dir
}

func TestWritesThatTheDiskRefusedAreNotCounted(t *testing.T) {
	f, s := session(t, lock(t))
	store(t, s, "new.xml")
	f.log.Close()
	if _, refused := errors.AsType[*WriteError](f.commit()); !refused {
		t.Fatal("the commit went through without a journal")
	}
	if census := f.Census(); len(census) > 0 {
		t.Errorf("census %+v", census)
	}
}

func TestASourceThatStopsRunningProtectsAFileForAWeek(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := lock(t)
		night := func(name string, list func(*Source)) Sweep {
			f, err := Open(dir)
			check(t, err)
			s, err := f.Source(SourceConfig{Name: name, Chain: digest.Strings("chain"), Report: func(Change) {}})
			check(t, err)
			list(s)
			s.EndListing(true)
			sweep, err := s.Sweep(PrunePolicy{})
			check(t, errors.Join(err, f.Close()))
			return sweep
		}
		night("old name", func(s *Source) { store(t, s, "x.xml") })
		night("new name", func(s *Source) { s.List("key", "", "") })
		for _, want := range []Sweep{{ForOthers: 1}, {Withdrawn: 1}} {
			time.Sleep(4 * 24 * time.Hour)
			if got := night("new name", func(*Source) {}); got != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
		}
	})
}
