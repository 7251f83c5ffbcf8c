package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/prune"
)

// prune counts the published records that have left the folder, and withdraws
// them if asked to. published is how many there were before the run.
func (r *run) prune(ctx context.Context, found *findings, published int) error {
	var gone []digest.Sum
	err := r.state.each(func(e *entry) {
		if r.hasLeft(e) {
			gone = append(gone, keyOf(e.Identifier))
		}
	})
	if r.report.Gone = len(gone); err != nil || len(gone) == 0 || !r.target.Prune && !r.target.ForcePrune {
		return err
	}
	if err := guard(found, len(gone), published); err != nil && !r.target.ForcePrune {
		r.report.Problems = append(r.report.Problems, err.Error())
		return nil
	}
	families, err := r.families(gone)
	if err != nil {
		return err
	}
	// One at a time, since a withdrawal may take other records with it.
	for _, key := range gone {
		if err := r.withdraw(ctx, key, families[key]); err != nil {
			return err
		}
	}
	return nil
}

// hasLeft is false for a record whose file failed tonight or has become
// something that the survey passes over, such as a link.
func (r *run) hasLeft(e *entry) bool {
	if r.state.standing(keyOf(e.Identifier)) != unseen || r.hasFailed(e.File) {
		return false
	}
	info, err := r.dir.Lstat(e.File)
	return err != nil || info.Mode().IsRegular()
}

func guard(found *findings, lost, had int) error {
	if found.stranger != "" {
		return fmt.Errorf("nothing was removed, because %s cannot be read and may be a renamed record; "+
			"mend or remove it, or run once with --force-prune", found.stranger)
	}
	return prune.Guard(found.files, lost, had)
}

// A child is a published record that names another as its parent.
type child struct {
	key  digest.Sum
	gone bool
}

// families returns the children that the catalog would remove with each parent.
func (r *run) families(parents []digest.Sum) (map[digest.Sum][]child, error) {
	if _, cascades := r.to.catalog.(cascader); !cascades {
		return nil, nil
	}
	families := make(map[digest.Sum][]child, len(parents))
	for _, key := range parents {
		families[key] = nil
	}
	return families, r.state.each(func(e *entry) {
		parent := keyOf(e.Parent)
		if children, ok := families[parent]; ok {
			families[parent] = append(children, child{keyOf(e.Identifier), r.hasLeft(e)})
		}
	})
}

// withdraw removes a record and sends its children again. The state stops
// vouching for them first, so a run that dies in between is made up for by the next.
func (r *run) withdraw(ctx context.Context, key digest.Sum, children []child) error {
	parent, err := r.state.get(key)
	if err != nil {
		return err
	}
	affected, staying := []digest.Sum{key}, []candidate{}
	for _, c := range children {
		e, err := r.state.get(c.key)
		switch {
		case err != nil:
			return err
		case e == nil: // withdrawn already
			continue
		case r.state.standing(c.key) == settled:
			staying = append(staying, candidate{file: e.File, key: c.key})
		case !c.gone:
			r.fail(parent.File, parent.Identifier,
				fmt.Errorf("not withdrawn, as the catalog would also remove its child %s, which cannot be sent again now", e.File))
			return nil
		}
		affected = append(affected, c.key)
	}
	if len(staying) > 0 {
		r.notice("a CSW may remove a record's children with it, so those that are still in the folder are sent again")
	}
	withdrawn := Change{Action: Withdrawn, File: parent.File, Identifier: parent.Identifier}
	if r.target.DryRun {
		r.tell(withdrawn)
		return context.Cause(ctx)
	}
	if err := r.spareStrangers(ctx, parent.Identifier, len(affected)-1); err != nil {
		return r.judge(ctx, parent.File, parent.Identifier, err)
	}
	if err := r.state.doubt(affected...); err != nil {
		return err
	}
	refusal := r.to.remove(ctx, parent.Identifier)
	if err = r.judge(ctx, parent.File, parent.Identifier, refusal); refusal == nil {
		r.tell(withdrawn)
		err = r.state.commit(entry{Identifier: parent.Identifier, Withdrawn: true})
	}
	if err != nil {
		return err
	}
	// Also after a failure, which may have hidden a removal that took place.
	return inParallel(ctx, r.to.client.Workers(), slices.Values(staying), func(ctx context.Context, c candidate) error {
		_, _, err := r.deliver(ctx, c)
		return err
	})
}

// spareStrangers refuses to remove a parent that has more children in the
// catalog than this folder gave it.
func (r *run) spareStrangers(ctx context.Context, parent string, own int) error {
	catalog, cascades := r.to.catalog.(cascader)
	if !cascades || r.target.ForcePrune {
		return nil
	}
	all, err := catalog.countChildren(ctx, parent)
	if err == nil && all > own {
		return errForeignChildren
	}
	return err
}

var errForeignChildren = errors.New("not withdrawn, as the catalog may also remove children of it that this folder " +
	"did not publish; if that is right, run once with --force-prune")
