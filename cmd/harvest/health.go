package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/harvest/harvest/downloader"
)

// health is what "harvest status" tells of a source or a publishing target.
type health struct {
	role, name        string // the role is "source" or "target"
	outcome           downloader.Outcome
	started, finished time.Time
	lastComplete      time.Time // zero if there has been none

	headline          string
	remarks, troubles []string
	cause             string // of an outcome other than complete
	gauges            []gauge
}

func describeHealth(all []health) (lines []string) {
	for _, h := range all {
		lines = append(lines, strings.TrimPrefix(h.role+" "+h.name, "source "))
		runs := []string{"last run " + h.started.Format(time.RFC3339) + ": " + h.headline, "no complete run yet"}
		if !h.lastComplete.IsZero() {
			runs[1] = "last complete run " + h.lastComplete.Format(time.RFC3339)
		}
		for _, line := range slices.Concat(runs, h.remarks, h.troubles) {
			lines = append(lines, "  "+line)
		}
	}
	return lines
}

// causes has a line for each reason to worry.
func (h health) causes(maxAge time.Duration) (lines []string) {
	add := func(format string, args ...any) {
		lines = append(lines, h.role+" "+h.name+": "+fmt.Sprintf(format, args...))
	}
	if h.outcome != downloader.Complete {
		how := strings.Replace("was "+string(h.outcome), "was nothing", "failed", 1)
		add("the last run, at %s, %s", h.started.Format(time.RFC3339), strings.TrimSuffix(how+": "+h.cause, ": "))
	}
	if h.lastComplete.IsZero() {
		add("no complete run yet")
	} else if time.Since(h.lastComplete) > maxAge {
		add("no complete run since %s", h.lastComplete.Format(time.RFC3339))
	}
	return lines
}

// gauge is one measurement. Its full name starts with harvest_ and the role.
type gauge struct {
	name, help string
	value      float64
}

// prometheusLines gives the text format, where the samples of a gauge stand together.
func prometheusLines(dir string, all []health, maxAge time.Duration) (lines []string) {
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	// What printable leaves needs no escapes but these, and is printed as it is.
	quote := func(text string) string {
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(printable(text)) + `"`
	}
	var names []string
	samples := map[string][]string{}
	for _, h := range all {
		for _, g := range append(h.commonGauges(maxAge), h.gauges...) {
			name := "harvest_" + h.role + "_" + g.name
			if samples[name] == nil {
				names, samples[name] = append(names, name), []string{"# HELP " + name + " " + g.help, "# TYPE " + name + " gauge"}
			}
			value := strconv.FormatFloat(g.value, 'f', -1, 64)
			samples[name] = append(samples[name], fmt.Sprintf("%s{folder=%s,%s=%s} %s", name, quote(dir), h.role, quote(h.name), value))
		}
	}
	for _, name := range names {
		lines = append(lines, samples[name]...)
	}
	return lines
}

func (h health) commonGauges(maxAge time.Duration) []gauge {
	flag := map[bool]float64{true: 1}
	return []gauge{
		{"healthy", "1 if status --check finds no cause.", flag[len(h.causes(maxAge)) == 0]},
		{"last_run_complete", "1 if the last run was complete.", flag[h.outcome == downloader.Complete]},
		{"last_run_timestamp_seconds", "When the last run started.", float64(h.started.Unix())},
		{"last_run_duration_seconds", "How long the last run took.", h.finished.Sub(h.started).Seconds()},
		{"last_complete_run_timestamp_seconds", "When the last complete run started, or 0.", float64(max(h.lastComplete.Unix(), 0))},
	}
}
