package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/harvest/harvest/internal/sample"
)

// harvested returns a server, and the command that has mirrored it into dir as the named source.
func harvested(t *testing.T, dir, name string, datasets ...sample.Dataset) (server *sample.Thredds, command []string) {
	server = sample.NewThredds(sample.ThreddsOptions{})
	server.Put(datasets...)
	command = []string{"thredds", serve(t, server) + "/thredds/", "-o", dir, "--name", name, "--prune", "--retries", "0"}
	harvest(t, 0, command...)
	return server, command
}

func elapse(t *testing.T, dir string, by time.Duration) {
	if err := sample.Elapse(dir, by); err != nil {
		t.Fatal(err)
	}
}

func TestStatusCheckFindsFailureAndSilence(t *testing.T) {
	dir, datasets := t.TempDir(), sample.Scan("a", 2)
	server, command := harvested(t, dir, "ocean", datasets...)
	if out := harvest(t, 0, "status", dir, "--check").stdout; out != "" {
		t.Errorf("a healthy folder gives %q", out)
	}
	elapse(t, dir, 37*time.Hour)
	harvest(t, 3, "status", dir, "--check").prints("source ocean: no complete run since 20")
	harvest(t, 0, "status", dir, "--check", "--max-age", "2d")

	datasets[0].Unreadable, datasets[0].Size = true, 1
	server.Put(datasets[0])
	harvest(t, 3, command...)
	harvest(t, 3, "status", dir, "--check", "--max-age", "2d").prints("was partial", "HTTP 500")
	harvest(t, 3, "status", dir, "--check", "--json").prints(`"unhealthy":["source ocean`)
	harvest(t, 0, "status", dir).prints("last run 20", "last complete run 20")
}

func TestPrometheusReadsTheGauges(t *testing.T) {
	dir := t.TempDir()
	harvested(t, dir, "a \"quoted\\\nname", sample.Scan("a", 2)...)
	harvested(t, dir, "b", sample.Scan("b", 3)...)
	out := harvest(t, 0, "status", dir, "--prometheus").prints("# TYPE harvest_source_healthy gauge", `source="b"} 3`, `source="a \"quoted\\\\nname"} 2`)
	if _, err := exec.LookPath("promtool"); err != nil {
		t.Skip("promtool is not installed")
	}
	parser := exec.Command("promtool", "check", "metrics")
	parser.Stdin = strings.NewReader(out.stdout)
	if complaints, err := parser.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, complaints)
	}
}

func TestLogFollowsARecord(t *testing.T) {
	dir, datasets := t.TempDir(), sample.Scan("a", 3)
	datasets[0].ID = "Sea Level"
	server, command := harvested(t, dir, "ocean", datasets...)
	elapse(t, dir, 48*time.Hour)
	datasets[0].Title, datasets[0].Size = "A new title", 1
	server.Put(datasets[0])
	harvest(t, 0, command...)
	server.Delete(datasets[0].Path)
	harvest(t, 0, command...)

	lines := strings.Split(harvest(t, 0, "log", dir, "sea level").stdout, "\n")
	for i, want := range []string{"ocean: added a_obs_0000000.nc.xml", "updated a_obs_0000000.nc.xml (title", "removed a_obs_0000000.nc.xml (it has left the source)"} {
		if len(lines) != 4 || !strings.Contains(lines[i], want) {
			t.Fatalf("line %d of %q lacks %q", i, lines, want)
		}
	}
	if out := harvest(t, 0, "log", dir, "--since", "1d", "--json").prints(`"fields":["title"`).stdout; strings.Count(out, "\n") != 2 {
		t.Errorf("the last day has %s", out)
	}
	harvest(t, 0, "log", dir, "it's absent").says("--dry-run --debug", `'it'\''s absent'`)
	harvest(t, 1, "log", t.TempDir()).says("no record of a harvest")
}

func TestForgetRemovesWhatOnlyThatSourceHas(t *testing.T) {
	dir := t.TempDir()
	_, command := harvested(t, dir, "old", sample.Scan("a", 12)...)
	job := filepath.Join(t.TempDir(), "job.yaml")
	os.WriteFile(job, []byte("sources:\n- {name: new, index: true, select: '.*0.nc', thredds: '"+command[1]+"', out: '"+dir+"'}"), 0o666)
	harvest(t, 0, "run", job).says(`12 files of the source "old", which this job does not list`, "harvest forget")

	harvest(t, 1, "forget", dir, "odl").says(`"new", "old"`)
	harvest(t, 0, "forget", dir, "old", "--dry-run").prints("would be removed a_obs_0000001.nc.xml").says("10 removed, 2 kept")
	if len(records(dir)) != 12 {
		t.Fatal("a dry run removed files")
	}
	harvest(t, 0, "forget", dir, "old").says("10 removed, 2 kept")
	index, _ := os.ReadFile(filepath.Join(dir, "index.html"))
	remains := harvest(t, 0, "run", job).stderr + harvest(t, 0, "status", dir).stdout
	if log := harvest(t, 0, "log", dir).stdout; len(records(dir)) != 2 || strings.Count(string(index), "HREF") != 2 || strings.Contains(log, "added") || strings.Contains(remains, "old") {
		t.Errorf("files %v, log %s, and %s", records(dir), log, remains)
	}
}

func TestASourceThatIsLeftWithSharedFilesCanBeForgottenToo(t *testing.T) {
	dir := t.TempDir()
	_, command := harvested(t, dir, "first", sample.Scan("a", 2)...)
	harvest(t, 0, append(command, "--name", "second")...)
	harvest(t, 0, "forget", dir, "second").says("2 kept")
	harvest(t, 0, "status", dir).prints("first")
	harvest(t, 0, "forget", dir, "first").says("2 removed")
}
