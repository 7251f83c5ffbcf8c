package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/harvest/harvest/internal/sample"
)

var (
	// pycsw gets one record a transaction, as it does from the peer.
	batchesScenario = atLatency("publish-batches", sample.PycswOptions{Unbranded: true}, timesAsFast(5, "harvest", "owslib").shownAs("`publish csw` at 50 ms, in batches"))
	pycswScenario   = atLatency("publish-pycsw", sample.PycswOptions{}, timesAsFast(1, "harvest", "owslib").shownAs("The same to pycsw, a record at a time"))

	publish200kScenario = publishAtScale("publish-200k", 200_000)
	publish1mScenario   = publishAtScale("publish-1m", 1_000_000)
)

// isRefused picks one record in 256.
func isRefused(e sample.Entry) bool { return strings.HasPrefix(e.UUID, "3a") }

func atLatency(name string, options sample.PycswOptions, goal target) scenario {
	options.Transactions = true
	options.Refuse = func(e sample.Entry) error {
		if isRefused(e) {
			return errors.New("value too long")
		}
		return nil
	}
	empty := software{emptyPycsw.command, emptyPycsw.path, func(site, int) http.Handler { return sample.NewPycsw(options) }}
	return scenario{
		name:    name,
		site:    site{software: empty, groups: 1, each: 600, size: 20 * kB, workers: 4, latency: latency},
		sides:   []side{withRefusals("harvest", cli), withRefusals("owslib", python)},
		targets: []target{goal},
	}
}

// withRefusals fills an empty catalog, and must name each record that is refused.
func withRefusals(name string, p program) side {
	s := publish("--json")
	s.name, s.program, s.partial = name, p, true
	if p == python {
		s.args = func(tb *testbed) []string {
			return slices.Concat([]string{"publish"}, tb.flags("--out", tb.out), tb.starts)
		}
	}
	s.prepare = func(tb *testbed, ctx context.Context) error {
		server := tb.handler.(*sample.Pycsw)
		for _, e := range server.Entries() {
			server.Delete(e.UUID)
		}
		return tb.writeRecords(ctx)
	}
	s.count = func(tb *testbed) (output, error) {
		found, _ := tb.countPublished()
		printed, err := os.ReadFile(tb.stdout)
		for _, e := range sample.Entries(tb.records()) {
			if isRefused(e) && bytes.Contains(printed, []byte(`"failed","file":"`+e.UUID)) {
				found.records++
			}
		}
		return found, err
	}
	return s
}

func publishAtScale(name string, records int) scenario {
	first := publish()
	first.count = func(tb *testbed) (output, error) {
		return output{records: tb.handler.(*identifierCatalog).count()}, nil
	}
	empty := software{emptyPycsw.command, emptyPycsw.path, func(site, int) http.Handler { return &identifierCatalog{held: map[string]bool{}} }}
	return scenario{
		name:    name,
		site:    site{software: empty, groups: 1, each: records, workers: 4},
		sides:   []side{first, again(first)},
		targets: []target{atMost(512, memory, "harvest"), atMost(512, memory, "harvest again")},
	}
}

// identifierCatalog is a CSW that keeps only the identifiers of what is inserted, as
// a [sample.Pycsw] would need gigabytes for a million records.
type identifierCatalog struct {
	mu   sync.Mutex
	held map[string]bool
}

func (c *identifierCatalog) count() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.held)
}

func (c *identifierCatalog) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a record that is cut off shows in the count
	c.mu.Lock()
	defer c.mu.Unlock()
	if inserted := textsAfter(body, "<gmd:fileIdentifier>"); len(inserted) > 0 {
		for _, id := range inserted {
			c.held[id] = true
		}
		fmt.Fprintf(w, "<TransactionResponse><totalInserted>%d</totalInserted></TransactionResponse>", len(inserted))
		return
	}
	fmt.Fprint(w, "<GetRecordByIdResponse>")
	for _, id := range textsAfter(body, "<csw:Id>") {
		if c.held[id] {
			fmt.Fprintf(w, "<BriefRecord><identifier>%s</identifier></BriefRecord>", id)
		}
	}
	fmt.Fprint(w, "</GetRecordByIdResponse>")
}

// textsAfter returns the first text that follows each such start tag.
func textsAfter(document []byte, tag string) (texts []string) {
	for _, rest := range bytes.Split(document, []byte(tag))[1:] {
		text, _, _ := bytes.Cut(rest, []byte("</"))
		texts = append(texts, string(text[bytes.LastIndexByte(text, '>')+1:]))
	}
	return texts
}
