package main

import (
	"fmt"
	"slices"
)

// A metric is one figure of a trial.
type metric struct {
	name   string
	digits int // after the point
	of     func(trial) float64
}

var (
	wall      = metric{"wall s", 2, func(t trial) float64 { return t.wall.Seconds() }}
	cpu       = metric{"CPU s", 2, func(t trial) float64 { return t.cpu.Seconds() }}
	memory    = metric{"peak RSS MB", 0, func(t trial) float64 { return float64(t.peakRSS) / mB }}
	requests  = metric{"requests", 0, func(t trial) float64 { return float64(t.requests) }}
	written   = metric{"files written", 0, func(t trial) float64 { return float64(t.written) }}
	runs      = metric{"runs", 0, func(t trial) float64 { return float64(t.runs) }}
	lastReply = metric{"fast hosts done s", 2, func(t trial) float64 { return t.lastReply.Seconds() }}
	overFloor = metric{"wall ÷ (requests × latency ÷ workers)", 3, func(t trial) float64 { return t.wall.Seconds() / t.floor.Seconds() }}
)

func (m metric) format(value float64) string { return fmt.Sprintf("%.*f", m.digits, value) }

func (m metric) median(trials []trial) float64 {
	values := make([]float64, len(trials))
	for i, t := range trials {
		values[i] = m.of(t)
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// A target bounds a side's metric, or its ratio to that of a base.
type target struct {
	metric
	side, base string // "side", or "scenario/side" for another scenario's
	bound      float64
	atLeast    bool
	work       string // its row in the table of ratios, if it has one
}

func atMost(bound float64, m metric, side string) target {
	return target{metric: m, side: side, bound: bound}
}

func ratioAtMost(bound float64, m metric, side, base string) target {
	return target{metric: m, side: side, base: base, bound: bound}
}

func timesAsFast(bound float64, side, peer string) target { return timesFewer(bound, wall, side, peer) }

func timesFewer(bound float64, m metric, side, peer string) target {
	return target{metric: m, side: peer, base: side, bound: bound, atLeast: true}
}

func (t target) shownAs(work string) target {
	t.work = work
	return t
}

// value reports false if a side did not run, or the system lacks the metric.
func (t target) value(s scenario, measured results) (float64, bool) {
	trials, base := measured[s.key(t.side)], measured[s.key(t.base)]
	switch {
	case len(trials) == 0, t.base != "" && len(base) == 0:
		return 0, false
	case t.base != "":
		return t.median(trials) / t.median(base), true
	}
	return t.median(trials), t.name != memory.name || trials[0].peakRSS > 0
}

func (t target) metBy(value float64) bool {
	if t.atLeast {
		return value >= t.bound
	}
	return value <= t.bound
}
