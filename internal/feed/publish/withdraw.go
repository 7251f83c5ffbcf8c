package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/harvest/harvest/internal/feed/folder"
	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/plan"
)

// hasLeft reports whether the folder is known not to hold a record any more. That
// is not known if its file failed in this run, or is behind something skipped.
func (r *run) hasLeft(e *entry) bool {
	return r.state.progress(keyOf(e.Identifier)) == missing && !r.hasFailed(e.File) && r.obstacle(e) == ""
}

// obstacle returns the link or unreadable subfolder that a record is behind, or "".
func (r *run) obstacle(e *entry) string {
	return cmp.Or(r.skipped.Covering(e.File), r.linked[keyOf(e.Identifier)])
}

// searchLinks looks behind the links of every folder for the records that r is
// about to withdraw, which may have moved there.
func (g *group) searchLinks(ctx context.Context, r *run) error {
	if !r.target.Prune || r.target.ForcePrune || len(r.state.positions(missing)) == 0 {
		return nil
	}
	for _, other := range g.surveyed() {
		for link := range other.skipped {
			behind := other.reader
			behind.Path, behind.Preview = other.dir.Path(link), ""
			search := func(f folder.Entry) error {
				if record, _, err := f.Read(); err == nil && r.state.isMissing(keyOf(record.Identifier)) {
					r.mu.Lock()
					defer r.mu.Unlock()
					r.linked[keyOf(record.Identifier)] = behind.Path
				}
				return nil
			}
			if behind.Walk(ctx, search) != nil { // it leads to a file, or nowhere
				_ = search(other.reader.File(link))
			}
		}
	}
	return context.Cause(ctx)
}

// prune counts the published records that have left r's folder, and withdraws
// them if asked to. Those that another folder holds have been handed over.
func (g *group) prune(ctx context.Context, r *run) error {
	if r.target.Idle {
		return nil
	}
	var gone []digest.Sum
	var unseen int
	var obstacle string
	err := r.state.each(missing, func(e *entry) error {
		if r.hasLeft(e) {
			gone = append(gone, keyOf(e.Identifier))
		} else if name := r.obstacle(e); name != "" {
			unseen, obstacle = unseen+1, cmp.Or(obstacle, name)
		}
		return nil
	})
	if unseen > 0 {
		r.report.Problems = append(r.report.Problems, fmt.Sprintf("kept in the catalog, but not updated: %d behind a link or an "+
			"unreadable folder, such as %s; put a plain, readable file or folder in its place", unseen, obstacle))
	}
	if r.report.Gone = len(gone); err != nil || len(gone) == 0 || !r.prunes() {
		return err
	}
	if err := g.guard(r, len(gone)); err != nil && !r.target.ForcePrune {
		r.report.Problems = append(r.report.Problems, err.Error())
		return nil
	}
	children, err := g.childrenOf(r, gone)
	if err != nil {
		return err
	}
	// One at a time, since a withdrawal may take other records with it.
	for _, key := range gone {
		if err := g.withdraw(ctx, r, key, children[key]); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) prunes() bool { return r.target.Prune || r.target.ForcePrune }

// guard returns why r must not withdraw the records that it has lost, or nil.
func (g *group) guard(r *run, lost int) error {
	for _, other := range g.runs {
		switch {
		case !other.complete:
			return fmt.Errorf("nothing was removed, because %s feeds the same catalog and may hold the records (%v); "+
				"mend that, or run once with --force-prune", other.target.Dir, other.report.Err)
		case other.unidentified != "":
			return fmt.Errorf("nothing was removed, because %s cannot be read and may hold a renamed record; "+
				"mend or remove it, or run once with --force-prune", other.dir.Path(other.unidentified))
		}
	}
	return plan.Guard(r.files+r.handedOver, lost, r.published)
}

// A child is a published record that names another as its parent.
type child struct {
	key   digest.Sum
	owner *run
}

// childrenOf returns the children that the catalog would remove with each parent.
func (g *group) childrenOf(r *run, parents []digest.Sum) (map[digest.Sum][]child, error) {
	if _, cascades := r.to.catalog.(cascader); !cascades {
		return nil, nil
	}
	children := make(map[digest.Sum][]child, len(parents))
	for _, key := range parents {
		children[key] = nil
	}
	for _, owner := range g.surveyed() {
		err := owner.state.each(current, func(e *entry) error {
			if known, ok := children[keyOf(e.Parent)]; ok {
				children[keyOf(e.Parent)] = append(known, child{keyOf(e.Identifier), owner})
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return children, nil
}

// withdraw removes a record and sends its children again. They are marked as unsent
// first, so that the next run restores them if this one dies in between.
func (g *group) withdraw(ctx context.Context, r *run, key digest.Sum, children []child) error {
	parent, err := r.state.get(key)
	if err != nil {
		return err
	}
	affected := map[digest.Sum]bool{key: true}
	var restores []func(context.Context) error
	for _, c := range children {
		e, err := c.owner.state.get(c.key)
		switch {
		case err != nil:
			return err
		case e == nil: // withdrawn already
			continue
		case c.owner.state.progress(c.key) == current && !c.owner.target.Idle && (c.owner.sends() || !r.sends()):
			restores = append(restores, func(ctx context.Context) error {
				return c.owner.send(ctx, []candidate{newCandidate(e.File, e.Identifier, e.Size)}, restoring)
			})
		case !c.owner.hasLeft(e) || !c.owner.prunes():
			r.fail(parent.File, parent.Identifier,
				fmt.Errorf("not withdrawn, as the catalog would also remove its child %s, which cannot be sent again now", e.File))
			return nil
		}
		affected[c.key] = true
	}
	if len(restores) > 0 {
		r.notice("a CSW may remove a record's children with it, so those that are still in the folder are sent again")
	}
	withdrawn := Change{Action: Withdrawn, File: parent.File, Identifier: parent.Identifier}
	if r.target.DryRun {
		r.tell(withdrawn)
		return context.Cause(ctx)
	}
	if err := r.checkForeignChildren(ctx, parent.Identifier, len(affected)-1); err != nil {
		return r.recordFailure(ctx, parent.File, parent.Identifier, err)
	}
	if err := g.markUnsent(affected); err != nil {
		return err
	}
	failure := r.to.remove(ctx, parent.Identifier)
	if err = r.recordFailure(ctx, parent.File, parent.Identifier, failure); failure == nil {
		r.tell(withdrawn)
		err = r.state.forget(parent.Identifier)
	}
	if err != nil {
		return err
	}
	// Also after a failure, which may have hidden a removal that took place.
	return inParallel(ctx, r.to.client.Workers(), restores, func(ctx context.Context, restore func(context.Context) error) error {
		return restore(ctx)
	})
}

// markUnsent makes it durable, in every folder, that the catalog may lack these records.
func (g *group) markUnsent(keys map[digest.Sum]bool) error {
	for _, r := range g.surveyed() {
		for key := range keys {
			if err := r.state.markUnsent(key); err != nil {
				return err
			}
		}
		if err := r.state.flush(); err != nil {
			return err
		}
	}
	return nil
}

func (g *group) surveyed() []*run {
	return slices.DeleteFunc(slices.Clone(g.runs), func(r *run) bool { return !r.complete })
}

// checkForeignChildren refuses to remove a parent that has more children in the
// catalog than the job's folders gave it.
func (r *run) checkForeignChildren(ctx context.Context, parent string, own int) error {
	catalog, cascades := r.to.catalog.(cascader)
	if !cascades || r.target.ForcePrune {
		return nil
	}
	all, err := catalog.countChildren(ctx, parent)
	if err == nil && all > own {
		return errors.New("not withdrawn, as the catalog may also remove children of it that this folder " +
			"did not publish; if that is right, run once with --force-prune")
	}
	return err
}
