package downloader

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/sync/errgroup"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/mirror/plan"
	"github.com/harvest/harvest/internal/mirror/state"
)

// verifyMissing asks the source about the records that its listing lacks, if it
// can be asked, and spares all but those that it says are gone.
func (r *run) verifyMissing() {
	verifier, can := r.task.Source.(collectors.Verifier)
	if !can {
		return
	}
	var missing []state.ID
	r.folder.planning(func(p *plan.Plan) { missing = p.Missing(r.source) })

	var mu sync.Mutex
	var unknown int
	var example string
	var cause error
	var asking errgroup.Group
	asking.SetLimit(r.session.Workers())
	for ids := range slices.Chunk(missing, batchSize) {
		asking.Go(func() error {
			urls := make([]string, len(ids))
			for i, id := range ids {
				if e := r.folder.Entry(id); e != nil {
					urls[i] = e.URL
				}
			}
			offered, err := verifier.Verify(r.ctx, r.session, urls)
			if err == nil && len(offered) != len(ids) {
				err = errors.New("the collector gave no answer")
			}
			mu.Lock()
			defer mu.Unlock()
			for i, id := range ids {
				switch {
				case err != nil:
					unknown, cause = unknown+1, err
				case offered[i]:
					r.report.Missed, example = r.report.Missed+1, urls[i]
				default:
					continue
				}
				r.folder.planning(func(p *plan.Plan) { p.Spare(id) })
			}
			return nil
		})
	}
	_ = asking.Wait() // each batch deals with its own error

	if n := r.report.Missed; n > 0 {
		r.problem(fmt.Errorf("the listing missed %s that the source still serves, such as %s; such files stay, unless you run once with --force-prune",
			english.Plural(n, "record", ""), example))
	}
	if unknown > 0 && !r.isInterrupted() {
		r.problem(fmt.Errorf("%s not removed, as the source could not be asked whether it still has them: %w",
			english.Plural(unknown, "unlisted record was", "unlisted records were"), cause))
	}
}
