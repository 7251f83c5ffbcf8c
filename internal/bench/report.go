package main

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

func printRow(w io.Writer, cells ...string) {
	fmt.Fprintf(w, "| %s |\n", strings.Join(cells, " | "))
}

func printHeader(w io.Writer, cells ...string) {
	printRow(w, cells...)
	fmt.Fprintln(w, strings.Repeat("|---", len(cells))+"|")
}

func printScenarios(w io.Writer, chosen []scenario) {
	printHeader(w, "scenario", "records", "workers", "latency", "sides")
	for _, s := range chosen {
		var sides []string
		for _, side := range s.sides {
			sides = append(sides, side.name)
		}
		printRow(w, s.name, strconv.Itoa(s.site.records()), strconv.Itoa(s.site.workers), s.site.latency.String(), strings.Join(sides, ", "))
	}
}

func printFigures(w io.Writer, chosen []scenario, measured results) {
	printHeader(w, "scenario", "side", "records", wall.name, cpu.name, memory.name, requests.name, "wall ÷ first side's")
	for _, s := range chosen {
		for _, side := range s.sides {
			trials := measured[s.key(side.name)]
			if len(trials) == 0 {
				continue
			}
			row := []string{s.name, side.name, strconv.Itoa(trials[0].records)}
			for _, m := range []metric{wall, cpu, memory, requests} {
				row = append(row, m.format(m.median(trials)))
			}
			ratio := wall.median(trials) / wall.median(measured[s.key(s.sides[0].name)])
			printRow(w, append(row, wall.format(ratio))...)
		}
	}
}

// printTargets prints those that have no row among the ratios.
func printTargets(w io.Writer, chosen []scenario, measured results, fullSize bool) {
	fmt.Fprintln(w)
	printHeader(w, "scenario", "measure", "value", "target", "met")
	for _, s := range chosen {
		for _, t := range s.targets {
			if t.work != "" {
				continue
			}
			measure, relation := t.name+": "+t.side, "≤"
			if t.base != "" {
				measure += " ÷ " + t.base
			}
			if t.atLeast {
				relation = "≥"
			}
			shown, verdict := t.outcome(s, measured, fullSize)
			printRow(w, s.name, measure, shown, fmt.Sprint(relation, " ", t.bound), verdict)
		}
	}
}

// printRatios prints the table that docs/benchmarks.md holds.
func printRatios(w io.Writer, chosen []scenario, measured results, fullSize bool) {
	fmt.Fprintln(w)
	printHeader(w, "Work", "Records", "Peer", "Peer ÷ harvest", "Target", "Met")
	for _, s := range chosen {
		for _, t := range s.targets {
			if t.work != "" {
				peer, _, _ := strings.Cut(t.side, " ")
				shown, verdict := t.outcome(s, measured, fullSize)
				printRow(w, t.work, humanize.Comma(int64(s.site.records())), peer, shown, fmt.Sprint(t.bound), verdict)
			}
		}
	}
}

// outcome gives a verdict only at the sizes that the targets are meant for.
func (t target) outcome(s scenario, measured results, fullSize bool) (shown, verdict string) {
	value, found := t.value(s, measured)
	if !found {
		return "not measured", "-"
	}
	if shown = t.format(value); t.base != "" {
		shown = wall.format(value)
	}
	switch {
	case !fullSize:
		return shown, "-"
	case t.metBy(value):
		return shown, "yes"
	}
	return shown, "**no**"
}
