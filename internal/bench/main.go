// Bench times the harvest binary beside its peers, against sample servers on
// loopback, and prints Markdown tables. docs/benchmarks.md has the method.
//
//	go run ./internal/bench [-run REGEXP] [-quick] [-repeat N] [-python PATH]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"runtime/debug"
)

type options struct {
	run         *regexp.Regexp // nil means those behind the table of ratios
	list, quick bool
	repeat      int
	python      string
	profiles    string
	baseline    string
}

func main() {
	runAsChild()

	var o options
	flag.Func("run", "run the scenarios whose names match `REGEXP`, in place of those behind the table of ratios", func(pattern string) (err error) {
		o.run, err = regexp.Compile(pattern)
		return err
	})
	flag.BoolVar(&o.list, "list", false, "list the scenarios instead of running them")
	flag.BoolVar(&o.quick, "quick", false, "use tiny sizes, to see that everything works")
	flag.IntVar(&o.repeat, "repeat", 1, "run everything `N` times, and report medians")
	flag.StringVar(&o.python, "python", "python3", "run the peers with the Python at `PATH`")
	flag.StringVar(&o.profiles, "cpuprofile", "", "run every harvest through the library, and write CPU profiles to `DIR`")
	flag.StringVar(&o.baseline, "baseline", "", "also time the harvest binary at `PATH`, and allow 5% more than its times")
	flag.Parse()
	if flag.NArg() > 0 || o.repeat < 1 {
		flag.Usage()
		os.Exit(2)
	}

	debug.SetGCPercent(400) // the servers take less from the sides
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	_, err := run(ctx, o, os.Stdout, os.Stderr)
	stop()
	exit(err)
}

func exit(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

func run(ctx context.Context, o options, stdout, stderr io.Writer) (results, error) {
	chosen := o.choose()
	if len(chosen) == 0 {
		return nil, errors.New("no scenario matches; -list shows them")
	}
	if o.list {
		printScenarios(stdout, chosen)
		return nil, nil
	}
	work, err := os.MkdirTemp("", "harvest-bench-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(work)
	programs, err := findPrograms(ctx, work, o.python, stderr)
	if err != nil {
		return nil, err
	}

	programs[baseline] = []string{o.baseline}

	b := bench{options: o, programs: programs, work: work, progress: stderr}
	measured, err := b.measure(ctx, chosen)
	printFigures(stdout, chosen, measured)
	printTargets(stdout, chosen, measured, !o.quick)
	printRatios(stdout, chosen, measured, !o.quick)
	return measured, err
}

func (o options) choose() []scenario {
	var chosen []scenario
	for _, s := range scenarios {
		if o.run != nil && !o.run.MatchString(s.name) || o.run == nil && !s.hasRatio() && !o.quick && !o.list {
			continue
		}
		if o.quick {
			s.site = s.site.tiny()
		}
		if o.baseline != "" {
			s = s.withBaseline()
		}
		chosen = append(chosen, s)
	}
	return chosen
}
