package fetch

import "time"

// All of these are in timeouts.
const (
	maxWasted = 10
	// maxPerWait keeps one long pause or trickle from giving a host up by itself.
	maxPerWait = 4
	// perAnswer is what an answer makes up for, and the least that a refusal counts.
	perAnswer = 0.25
)

// wastedTime is how long a host has been waited for with nothing to show for it.
// Waits that overlap each other, or end in another request's answer, do not add up.
type wastedTime struct {
	timeouts  float64
	countedTo time.Time
}

func (w *wastedTime) add(from, to time.Time, timeout time.Duration) {
	if from.Before(w.countedTo) {
		from = w.countedTo
	}
	if to.After(from) {
		w.timeouts += min(float64(to.Sub(from))/float64(timeout), maxPerWait)
		w.countedTo = to
	}
}

func (w *wastedTime) answered(now time.Time) {
	if w.timeouts = max(w.timeouts-perAnswer, 0); now.After(w.countedTo) {
		w.countedTo = now
	}
}
