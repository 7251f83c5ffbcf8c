package folder

import (
	"bytes"
	"errors"
	"time"

	"github.com/klauspost/compress/s2"

	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/disk"
	"github.com/harvest/harvest/internal/record/iso"
)

// A record that holds a claim keeps it. A free claim goes to the contender with
// the lowest key, which is known only when the listing has ended; until then
// the best one so far waits.

// candidate is a record that waits for a claim.
type candidate struct {
	item   Item
	offer  Offer // without its Record
	staged disk.Staged
	packed []byte // in place of staged, in a dry run
}

// Claimed reports whether some record of the source holds the claim.
func (s *Source) Claimed(claim digest.Sum) bool { return !s.holds(0, claim) }

func (s *Source) holds(id slotID, claim digest.Sum) bool {
	s.f.mu.Lock()
	defer s.f.mu.Unlock()
	return s.f.claims[sourceClaim{s.id, claim}] == id
}

// Precedes reports whether item would win a claim against other.
func (item Item) Precedes(other Item) bool { return bytes.Compare(item.key[:], other.key[:]) < 0 }

func (s *Source) contend(item Item, o Offer) (err error) {
	f, c := s.f, &candidate{item: item, offer: o}
	c.offer.Record = nil
	if f.dir.ReadOnly() {
		c.packed = bytes.Clone(s2.Encode(nil, o.Record.Bytes))
	} else if c.staged, err = f.dir.Stage("waiting", o.Record.Bytes, time.Time{}); err != nil {
		return f.writeError(err)
	}
	f.mu.Lock()
	f.releaseClaim(item.id)
	loser := s.candidates[o.Claim]
	if loser == nil || item.Precedes(loser.item) {
		s.candidates[o.Claim] = c
	} else {
		loser = c
	}
	f.mu.Unlock()
	if loser != nil {
		s.refuse(loser)
	}
	return nil
}

func (s *Source) refuse(c *candidate) {
	s.f.dir.Discard(c.staged)
	s.drop(c.item, c.offer.Origin, c.offer.Loss, c.offer.Claim)
}

// SettleClaims decides on the records that wait. Unless final is set, those
// whose claim is held by a record that may yet be pruned wait on. Call it while
// no Store is running.
func (s *Source) SettleClaims(final bool) error {
	var fatal error
	for claim, c := range s.candidates {
		s.f.mu.Lock()
		holder := s.f.claims[sourceClaim{s.id, claim}]
		stays := holder != 0 && (final || s.f.slot(holder).marks&listed != 0)
		s.f.mu.Unlock()
		switch {
		case fatal != nil:
			s.f.dir.Discard(c.staged)
		case stays:
			s.refuse(c)
		case holder != 0:
			continue
		default:
			err := s.admit(c)
			if _, ends := errors.AsType[*WriteError](err); ends {
				fatal = err
			} else if err != nil {
				s.Fail(c.item, c.offer.URL, err)
			}
		}
		delete(s.candidates, claim)
	}
	return fatal
}

func (s *Source) admit(c *candidate) (err error) {
	defer s.f.dir.Discard(c.staged)
	var data []byte
	if c.packed != nil {
		data, err = s2.Decode(nil, c.packed)
	} else {
		data, err = s.f.dir.ReadFile(c.staged.Name)
	}
	if err != nil {
		return err
	}
	if c.offer.Record, err = iso.Parse(data, len(data)); err != nil { // its depth has passed already
		return err
	}
	_, err = s.store(c.item, c.offer)
	return err
}
