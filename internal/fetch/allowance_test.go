package fetch

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/harvest/harvest/internal/memory"
)

func TestRepliesWaitForMemory(t *testing.T) {
	large := strings.Repeat("x", 1<<20)
	for name, size := range map[string]int64{"to be read": 1 << 20, "to be parsed": 4 << 20} {
		onPipes(t, name, func(w *testWeb) {
			w.serve(route("/large", say(large), say("small")))
			c, budget := w.client(Config{Settings: Settings{Workers: 1, Retries: -1}}), memory.NewBudget(size)
			get := func(claim *memory.Claim, path string) (string, error) {
				defer claim.Release()
				body, err := c.Bytes(memory.With(w.Context(), claim), Request{URL: site + path})
				return string(body), err
			}
			other := budget.Claim()
			other.TakeTurn(w.Context())
			time.AfterFunc(time.Hour, other.Release)
			time.AfterFunc(time.Minute, func() {
				if body, err := get(budget.Claim(), "/small"); body != "small" || time.Since(w.started) != time.Minute {
					w.Errorf("the small reply: %v after %v", err, time.Since(w.started))
				}
			})
			if body, err := get(budget.Claim(), "/large"); body != large || time.Since(w.started) != time.Hour {
				w.Errorf("the large reply: %v after %v", err, time.Since(w.started))
			}
			if _, err := get(memory.NewBudget(1<<20).Tentative(), "/large"); !errors.Is(err, memory.ErrNoRoom) {
				w.Errorf("a tentative request: %v", err)
			}
		})
	}
}
