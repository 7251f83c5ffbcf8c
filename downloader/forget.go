package downloader

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/harvest/harvest/internal/feed/webindex"
	"github.com/harvest/harvest/internal/mirror/changelog"
	"github.com/harvest/harvest/internal/mirror/plan"
	"github.com/harvest/harvest/internal/mirror/state"
)

// Forget removes the files and the history of the source called d.Name, as
// [Status] gives it, from d.Dir. A file that another source has too stays. Of d's
// other fields it uses DryRun and OnEvent.
func (d XmlDownloader) Forget() (*Report, error) {
	known, err := Status(d.Dir) // first, so that a mistyped folder is not created
	if err != nil {
		return nil, err
	}
	dir, err := openDir(d.Dir, d.DryRun)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	past := readHistory(dir)
	if past.last(d.Name).Source == "" {
		var names []string
		for _, report := range known {
			names = append(names, strconv.Quote(report.Source))
		}
		return nil, fmt.Errorf("%s has no source called %q; it has %s", d.Dir, d.Name, strings.Join(names, ", "))
	}
	if err := changelog.Forget(dir, d.Name); err != nil {
		return nil, err
	}
	f, err := openFolder(dir, past)
	if err != nil {
		return nil, err
	}

	r := newReporter(d)
	r.folder, r.source = f, &plan.Source{ID: state.SourceID(d.Name)}
	f.runs[r.source] = r
	r.report.KeptForOthers = f.plan.Forget(r.source)
	if err = f.commit(); !d.DryRun {
		err = cmp.Or(err, webindex.Update(dir, false, f.plan.Owns))
	}
	if err == nil && r.report.Failed > 0 {
		err = fmt.Errorf("%w: %s", ErrPartial, r.report.firstTrouble())
	} else if err == nil {
		past.runs = slices.DeleteFunc(past.runs, func(r *pastRun) bool { return r.Source == d.Name })
		delete(f.rounds, r.source.ID)
	}
	r.report.Err = cmp.Or(err, past.save(dir, f.plan.Census()), f.close())
	if r.report.Outcome, r.report.Finished = Complete, now(); r.report.Err != nil {
		r.report.Outcome = Partial
	}
	return r.report, r.report.Err
}
