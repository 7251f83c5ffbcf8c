package journal_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/harvest/harvest/internal/mirror/disk"
	"github.com/harvest/harvest/internal/mirror/journal"
)

func open(t *testing.T, dir *disk.Dir) (log *journal.Log[string], lines []string, at []journal.Position) {
	t.Helper()
	log, err := journal.Open(dir, "test.log", func(position journal.Position, line *string) {
		lines, at = append(lines, *line), append(at, position)
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(log.Close)
	return log, lines, at
}

// written returns a folder whose log has the lines "one" and "two\n".
func written(t *testing.T) (dir *disk.Dir, path string, content []byte) {
	dir, err := disk.Lock(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(dir.Close)
	log, _, _ := open(t, dir)
	log.Append(new("one"))
	log.Append(new("two\n"))
	size := log.Size()
	unflushed := log.Append(new("three"))
	if err := log.Flush(size); err != nil {
		t.Fatal(err)
	}
	if line, err := log.Read(unflushed); err != nil || *line != "three" {
		t.Fatalf("an unflushed line read as %v, %v", line, err)
	}
	log.Close()
	path = dir.Path(disk.StateDir + "/test.log")
	content, _ = os.ReadFile(path)
	return dir, path, content
}

func TestALogCutAnywhereKeepsItsWholeLines(t *testing.T) {
	dir, path, content := written(t)
	for size := range len(content) + 1 {
		os.WriteFile(path, content[:size], 0o666)
		log, lines, _ := open(t, dir)
		log.Append(new("next"))
		if err := log.Flush(log.Size()); err != nil || log.Damaged > 0 {
			t.Fatalf("cut at %d: %d damaged lines, %v", size, log.Damaged, err)
		}
		want := append([]string{"one", "two\n"}[:len(lines)], "next")
		if _, got, _ := open(t, dir); !slices.Equal(got, want) || size == len(content) && len(lines) != 2 {
			t.Fatalf("cut at %d: got %q, want %q", size, got, want)
		}
	}
}

func TestAWrongByteCostsOnlyItsLine(t *testing.T) {
	dir, path, content := written(t)
	for i := range len(content) - 1 {
		damaged := slices.Clone(content)
		damaged[i] ^= 1
		os.WriteFile(path, damaged, 0o666)
		var want []string // a wrong line end joins the two lines
		if firstEnd := slices.Index(content, '\n'); i < firstEnd {
			want = []string{"two\n"}
		} else if i > firstEnd {
			want = []string{"one"}
		}
		if log, lines, _ := open(t, dir); log.Damaged != 1 || !slices.Equal(lines, want) {
			t.Errorf("a wrong byte at %d: %d damaged lines, and read %q", i, log.Damaged, lines)
		}
	}
}

func TestCompactKeepsTheGivenLines(t *testing.T) {
	dir, _, _ := written(t)
	log, _, at := open(t, dir)
	if err := log.Compact(slices.Values(at[1:])); err != nil {
		t.Fatal(err)
	}
	if _, lines, _ := open(t, dir); !slices.Equal(lines, []string{"two\n"}) {
		t.Errorf("got %q", lines)
	}
}

func TestAReadOnlyLogTakesMuchAndChangesNothing(t *testing.T) {
	locked, path, content := written(t)
	dir, err := disk.Inspect(locked.Path(""))
	if err != nil {
		t.Fatal(err)
	}
	defer dir.Close()
	log, want, at := open(t, dir)
	for _, letter := range "abcde" {
		want = append(want, strings.Repeat(string(letter), 3<<20))
		at = append(at, log.Append(&want[len(want)-1]))
		if err := log.Flush(log.Size()); err != nil {
			t.Fatal(err)
		}
	}
	for i := range at {
		if line, err := log.Read(at[i]); err != nil || *line != want[i] {
			t.Errorf("line %d is not as written: %v", i, err)
		}
	}
	if now, _ := os.ReadFile(path); !slices.Equal(now, content) {
		t.Error("the file has changed")
	}
}
