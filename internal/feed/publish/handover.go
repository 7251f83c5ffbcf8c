package publish

import "github.com/harvest/harvest/internal/mirror/digest"

// handOver passes each record that has left r's folder to the other folders that
// hold it. They send their version, and r forgets it instead of withdrawing it.
func (g *group) handOver(r *run) error {
	if r.target.DryRun && !r.state.readOnly { // the other folders would act on it
		return nil
	}
	var taken []string
	for _, heir := range g.surveyed() {
		if heir == r {
			continue
		}
		var files map[digest.Sum]string // of heir's candidates; made only on a night that needs it
		err := r.state.each(missing, func(e *entry) error {
			if !r.hasLeft(e) {
				return nil
			}
			if files == nil {
				files = make(map[digest.Sum]string, len(heir.candidates))
				for _, c := range heir.candidates {
					files[c.key] = c.file
				}
			}
			holds, err := heir.takeOver(*e, files[keyOf(e.Identifier)])
			if holds {
				taken = append(taken, e.Identifier)
			}
			return err
		})
		if err == nil {
			err = heir.state.flush() // before r forgets
		}
		if err != nil {
			return err
		}
	}
	r.handedOver = len(taken)
	for _, identifier := range taken {
		if err := r.state.forget(identifier); err != nil {
			return err
		}
	}
	return nil
}

// takeOver makes r answer for a record that another folder published, if r holds
// it. file is r's candidate with that identifier, if it has one.
func (r *run) takeOver(e entry, file string) (holds bool, err error) {
	key := keyOf(e.Identifier)
	own, err := r.state.get(key)
	switch {
	case err != nil || file == "" && (own == nil || r.hasLeft(own)):
		return false, err
	case own != nil: // the catalog may have either folder's version
		e.File, e.Public = own.File, e.Public || own.Public
		e.Unconfirmed = e.Unconfirmed && own.Unconfirmed
	default:
		e.File = file
	}
	e.Sum = digest.Sum{}
	err = r.state.note(e)
	if r.state.progress(key) == current {
		r.sendAgain(&e)
	} else if own == nil {
		r.state.advance(key, inPlace)
	}
	return true, err
}
