package memory

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestTheSumIsTheBudgetAndOneClaim(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const size, step, maxSteps = 1 << 20, 1 << 16, 24 // so that some claims are larger than the budget
		budget := NewBudget(size)
		var held atomic.Int64
		var jobs sync.WaitGroup
		for seed := range uint64(200) {
			jobs.Go(func() {
				random, claim := rand.New(rand.NewPCG(seed, 0)), budget.Claim()
				defer claim.Release()
				steps := 1 + random.Int64N(maxSteps)
				for range steps {
					if err := claim.Reserve(t.Context(), step); err != nil {
						t.Error(err)
					}
					if now := held.Add(step); now > size+maxSteps*step {
						t.Errorf("%d bytes are held", now)
					}
					time.Sleep(time.Duration(random.IntN(1000)))
				}
				held.Add(-steps * step)
			})
		}
		if jobs.Wait(); budget.used != 0 || len(budget.turn) != 0 {
			t.Errorf("%d bytes and %d turns were not given back", budget.used, len(budget.turn))
		}
	})
}

func TestLargeClaimsLeaveRoomForSmallOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := NewBudget(1024)
		if budget.Claim().Grow(768) != nil || budget.Claim().Grow(5000) != nil {
			t.Fatal("the budget and its turn do not hold two large claims")
		}
		large := budget.Tentative()
		if large.Grow(33) != ErrNoRoom || !large.Refused() {
			t.Error("a third large claim was let in")
		}
		if err := budget.Tentative().Grow(32); err != nil {
			t.Errorf("a small claim: %v", err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		if err := large.TakeTurn(ctx); err != context.DeadlineExceeded {
			t.Errorf("waiting for the turn: %v", err)
		}
	})
}
