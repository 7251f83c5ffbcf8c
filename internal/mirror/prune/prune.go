// Package prune holds the guard that stands before every removal, from a folder
// or from a catalog.
package prune

import (
	"errors"
	"fmt"
)

// small is the largest collection that may lose more than half at once.
const small = 10

// Guard returns why removing lost of the had records looks more like a fault
// than a withdrawal, or nil. listed is how many records there are now.
func Guard(listed, lost, had int) error {
	const remedy = "; if that is right, run once with --force-prune"
	switch {
	case listed == 0:
		return errors.New("nothing was removed, because the listing is empty" + remedy)
	case had > small && 2*lost > had:
		return fmt.Errorf("nothing was removed, because %d of %d records would go, which is more than half"+remedy, lost, had)
	}
	return nil
}
