//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/sample"
)

func program(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Env = append(os.Environ(), asProgram+"=1")
	return cmd
}

// wholeRecords requires every .xml file to be whole, and counts them by identifier.
func wholeRecords(t *testing.T, dir string) map[string]int {
	t.Helper()
	counts := map[string]int{}
	filepath.WalkDir(dir, func(path string, _ os.DirEntry, _ error) error {
		if strings.HasSuffix(path, ".xml") {
			data, _ := os.ReadFile(path)
			record, err := iso.Parse(data, 0)
			if err != nil {
				t.Fatalf("%s: %v", path, err)
			}
			counts[record.Identifier]++
		}
		return nil
	})
	return counts
}

func TestKilledAtRandomMoments(t *testing.T) {
	const total = 600 // more than one batch
	random := rand.New(rand.NewPCG(1, 2))
	server, datasets := sample.NewThredds(sample.ThreddsOptions{}), sample.Scan("a", total)
	var countdown atomic.Int64
	reached := make(chan struct{}, 1)
	meter := sample.NewMeter(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if countdown.Add(-1) == 0 {
			reached <- struct{}{}
		}
		server.ServeHTTP(w, r)
	}))
	dir := t.TempDir()
	args := []string{"thredds", serve(t, meter) + "/thredds/catalog/a/catalog.xml", "-o", dir, "--prune", "--index", "--namer"}

	had := 0
	for round := range 8 {
		for i := range datasets {
			datasets[i].Revision, datasets[i].Size = round, int64(round+1)
		}
		server.Put(datasets...)
		countdown.Store(total - random.Int64N(total/4)) // late, when commits are under way
		cmd := program(os.Args[0], append(args, fmt.Sprintf("%d-{{.Name}}", round%2))...)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		<-reached
		time.Sleep(time.Duration(random.IntN(150)) * time.Millisecond)
		cmd.Process.Signal([]syscall.Signal{syscall.SIGKILL, syscall.SIGKILL, syscall.SIGINT}[round%3])
		if cmd.Wait(); !slices.Contains([]int{-1, 0, 130}, cmd.ProcessState.ExitCode()) {
			t.Fatalf("round %d: %v", round, cmd.ProcessState)
		}
		has := len(wholeRecords(t, dir))
		if has < had {
			t.Fatalf("round %d left %d records of %d", round, has, had)
		}
		had = has
	}

	stored := 0
	for _, path := range records(dir) {
		data, _ := os.ReadFile(path)
		if strings.HasPrefix(filepath.Base(path), "1-") && strings.Contains(string(data), "evision 7") {
			stored++
		}
	}
	meter.Reset()
	harvest(t, 0, append(args, "1-{{.Name}}")...)
	if fetched := meter.Count("/iso/"); fetched > total-stored+1 {
		t.Errorf("%d records were fetched, although %d were safely stored", fetched, stored)
	}
	leftovers, _ := os.ReadDir(filepath.Join(dir, ".harvest", "tmp"))
	if files := records(dir); len(wholeRecords(t, dir)) != total || len(files) != total || len(leftovers) > 0 {
		t.Errorf("%d files and %d leftovers, want %d and none", len(files), len(leftovers), total)
	}
}

// A limit on file size fails writes as a full disk does: first those of the
// records, then with more room those of the state.
func TestWritesThatFail(t *testing.T) {
	server, datasets := sample.NewThredds(sample.ThreddsOptions{}), sample.Scan("a", 200)
	server.Put(datasets...)
	dir := t.TempDir()
	args := []string{"thredds", serve(t, server) + "/thredds/", "-o", dir}
	harvest(t, 0, args...)
	for i := range datasets {
		datasets[i].Revision++
	}
	server.Put(datasets...)

	for _, blocks := range []string{"2", "40"} {
		out, err := program("sh", append([]string{"-c", `ulimit -f ` + blocks + ` && exec "$@"`, "sh", os.Args[0]}, args...)...).CombinedOutput()
		if err == nil || !strings.Contains(string(out), "cannot write to "+dir) {
			t.Errorf("with %s blocks: %v\n%s", blocks, err, out)
		}
		if whole := len(wholeRecords(t, dir)); whole != len(datasets) {
			t.Errorf("with %s blocks, %d records are left", blocks, whole)
		}
	}
	harvest(t, 0, args...).says("200 updated")
}
