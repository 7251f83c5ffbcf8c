package main

import (
	"fmt"
	"io"
	"strconv"
	"strings"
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

// printTargets gives verdicts only at the sizes that the targets are meant for.
func printTargets(w io.Writer, chosen []scenario, measured results, fullSize bool) {
	fmt.Fprintln(w)
	printHeader(w, "scenario", "measure", "value", "target", "met")
	for _, s := range chosen {
		for _, t := range s.targets {
			measure, relation := t.name+": "+t.side, "≤"
			if t.base != "" {
				measure += " ÷ " + t.base
			}
			if t.atLeast {
				relation = "≥"
			}
			shown, verdict := "not measured", "-"
			if value, found := t.value(s, measured); found {
				shown = t.format(value)
				if fullSize {
					verdict = map[bool]string{true: "yes", false: "**no**"}[t.metBy(value)]
				}
			}
			printRow(w, s.name, measure, shown, fmt.Sprint(relation, " ", t.bound), verdict)
		}
	}
}
