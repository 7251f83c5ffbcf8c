package fetch

import (
	"context"
	"errors"
	"io"

	"github.com/harvest/harvest/internal/memory"
)

// allowance is what one reply holds of a claim on memory.
type allowance struct {
	ctx   context.Context // the caller's, as waiting for memory is no timeout
	claim *memory.Claim
	// mustRead is set if the request cannot be sent again, so that its reply is read whatever the room.
	mustRead bool
	held     int64
}

// withinBudget makes a try. If its reply finds no room, it is dropped, and asked for
// again when the claim has the turn. To wait with the reply half read would keep
// one of the host's workers from the job that is to make the room.
func withinBudget(ctx context.Context, claim *memory.Claim, req Request, try func(Request) error) error {
	for {
		req.allowance = &allowance{ctx: ctx, claim: claim, mustRead: req.Once && req.Body != nil}
		err := try(req)
		if err != nil {
			claim.Shrink(req.allowance.held)
		}
		if !errors.Is(err, memory.ErrNoRoom) || claim.IsTentative() {
			return err
		}
		if err := claim.TakeTurn(ctx); err != nil {
			return err
		}
	}
}

func (a *allowance) grow(n int64) error {
	err := a.claim.Grow(n)
	if err == nil {
		a.held += n
	} else if a.mustRead {
		return nil
	}
	return err
}

// makeRoomToParse allows for no tree in tentative work, whose records are edited
// later and one by one.
func (a *allowance) makeRoomToParse(body []byte) error {
	if a.claim.IsTentative() {
		return a.grow(memory.ToOutline(body))
	}
	n := memory.ToEdit(body)
	a.held += n
	return a.claim.Reserve(a.ctx, n)
}

// heldReader counts what is read twice, as io.ReadAll ends by joining its pieces.
type heldReader struct {
	io.Reader
	allowance *allowance
}

func (r heldReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err := r.allowance.grow(2 * int64(n)); err != nil {
		return 0, err
	}
	return n, err
}
