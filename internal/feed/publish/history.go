package publish

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/mirror/changelog"
	"github.com/harvest/harvest/internal/mirror/disk"
)

const historyFile = disk.StateDir + "/targets.json"

// pastRun is the last run of one of a folder's targets. Its JSON form is part of
// the stored format.
type pastRun struct {
	Report
	Journal string `json:"journal"`
	Round   round  `json:"round,omitzero"`
}

type history []*pastRun

func readHistory(dir *disk.Dir) (past history) {
	if data, err := dir.ReadFile(historyFile); err != nil || json.Unmarshal(data, &past) != nil || slices.Contains(past, nil) {
		return nil // the next run writes it anew
	}
	return past
}

// find returns the first run that matches, which is empty if none does.
func (h history) find(matches func(*pastRun) bool) pastRun {
	if i := slices.IndexFunc(h, matches); i >= 0 {
		return *h[i]
	}
	return pastRun{}
}

func (h history) save(dir *disk.Dir) error {
	slices.SortFunc(h, func(a, b *pastRun) int { return cmp.Compare(a.Label(), b.Label()) })
	return dir.WriteFile(historyFile, func(w io.Writer) error { return json.NewEncoder(w).Encode(h) })
}

// recall takes up what the target's last run has left for this one.
func (r *run) recall(journal string) {
	past := readHistory(r.dir)
	last := past.find(func(p *pastRun) bool { return p.Journal == journal })
	r.journal, r.round, r.report.LastCompleteRun = journal, last.Round, last.LastCompleteRun
	r.label = cmp.Or(r.target.Name, last.Name, r.report.Target)
	twin := past.find(func(p *pastRun) bool { return p.Label() == r.label && p.Journal != journal })
	if twin.Journal != "" && r.label == r.report.Target { // only their queries differ, which may be secret
		r.label += "#" + keyOf(journal).String()[:6]
	}
}

// remember stores the report, in the place of the last for that catalog or that name.
func (r *run) remember() error {
	kept := &pastRun{Report: *r.report, Journal: r.journal, Round: r.round}
	if r.label != kept.Target {
		kept.Name = r.label
	}
	others := slices.DeleteFunc(readHistory(r.dir), func(p *pastRun) bool { return p.Journal == r.journal || p.Label() == r.label })
	return append(others, kept).save(r.dir)
}

// log adds to what "harvest log" tells.
func (r *run) log(change, file, identifier, reason string) {
	if r.sends() {
		r.changes.Append(changelog.Line{Time: now(), Catalog: r.label, Change: change, File: file, Identifier: identifier, Reason: reason})
	}
}

func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }

// Status returns the report of each target's last run from dir, by label. It reads
// no journal, and can be used during a run.
func Status(dir string) (reports []*Report, err error) {
	past, err := inspectHistory(dir)
	for _, last := range past {
		reports = append(reports, &last.Report)
	}
	return reports, err
}

// Unlisted returns the labels of dir's targets that are none of the given ones.
func Unlisted(dir string, targets []Target) (labels []string) {
	past, _ := inspectHistory(dir) // a run tells what is wrong with the folder
	for _, last := range past {
		if !slices.ContainsFunc(targets, func(t Target) bool { return t.stateName() == last.Journal || t.Name == last.Label() }) {
			labels = append(labels, last.Label())
		}
	}
	return labels
}

func inspectHistory(path string) (history, error) {
	dir, err := disk.Inspect(path)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return readHistory(dir), nil
}

// Forget removes all that dir knows of the target with that label, and leaves the
// catalog as it is. The report counts the records that stay there.
func Forget(dir, label string, dryRun bool) (*Report, error) {
	files, err := openDir(dir, dryRun)
	if err != nil {
		return nil, err
	}
	defer files.Close()
	past := readHistory(files)
	labelled := func(p *pastRun) bool { return p.Label() == label }
	last := past.find(labelled)
	if last.Journal == "" {
		return nil, fmt.Errorf("%s has no target called %q", dir, label)
	}
	// The history goes last, so that the command can be repeated if it is cut short.
	if err := changelog.Rewrite(files, func(line *changelog.Line) bool { return line.Catalog != label }); err != nil {
		return nil, err
	}
	if err := files.Remove(disk.StateDir + "/" + last.Journal); err != nil {
		return nil, err
	}
	report := &Report{Target: last.Target, Name: last.Name, Records: last.Records, DryRun: dryRun, Outcome: downloader.Complete}
	return report, slices.DeleteFunc(past, labelled).save(files)
}

func openDir(path string, readOnly bool) (*disk.Dir, error) {
	if readOnly {
		return disk.Inspect(path)
	}
	return disk.Lock(path)
}
