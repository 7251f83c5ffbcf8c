package main

import (
	"bytes"
	"context"
	"encoding/pem"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/gzhttp"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/sample"
)

// A testbed is the running servers of a site, and the files that a side uses.
type testbed struct {
	site
	out, stdout, input, caCert string

	servers []*httptest.Server
	starts  []string     // each host's start URL
	handler http.Handler // of the last host

	requests  atomic.Int64
	lastReply atomic.Int64 // of any host but a slow one, in Unix nanoseconds
	newest    time.Time    // the latest modification in out
}

// openTestbed serves s and keeps its files in dir. Call close even after an error.
func openTestbed(s site, dir string) (*testbed, error) {
	tb := &testbed{
		site: s, out: filepath.Join(dir, "out"), stdout: filepath.Join(dir, "stdout"),
		input: filepath.Join(dir, "input"), caCert: filepath.Join(dir, "ca.pem"),
	}
	if s.build == nil {
		return tb, nil
	}
	for host := range s.hostCount() {
		tb.handler = s.build(s, host)
		server := httptest.NewUnstartedServer(tb.withNetworkConditions(tb.handler, host == 0 && s.slowHost > 0))
		if s.tls {
			server.StartTLS()
		} else {
			server.Start()
		}
		tb.servers, tb.starts = append(tb.servers, server), append(tb.starts, server.URL+s.path)
	}
	if !s.tls {
		return tb, nil
	}
	certificate := &pem.Block{Type: "CERTIFICATE", Bytes: tb.servers[0].Certificate().Raw}
	return tb, os.WriteFile(tb.caCert, pem.EncodeToMemory(certificate), 0o666)
}

func (tb *testbed) close() {
	for _, server := range tb.servers {
		server.Close()
	}
}

func (tb *testbed) withNetworkConditions(next http.Handler, slow bool) http.Handler {
	if tb.gzip {
		next = gzhttp.GzipHandler(next)
	}
	if tb.faultRate > 0 {
		next = sample.NewFlaky(sample.FlakyOptions{Seed: 1, Rate: tb.faultRate}, next)
	}
	if tb.latency > 0 {
		next = sample.Delay(tb.latency, next)
	}
	if slow {
		next = sample.Delay(tb.slowHost, next)
	}
	// A sample.Meter would keep the targets of a million requests.
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		tb.requests.Add(1)
		if tb.gzip {
			r.Header.Set("Accept-Encoding", "gzip") // the same coding for every side
		}
		next.ServeHTTP(w, r)
		if !slow {
			tb.lastReply.Store(time.Now().UnixNano())
		}
	})
}

// flags are understood alike by the command line, the library and the peers.
func (tb *testbed) flags(more ...string) []string {
	flags := append([]string{"--workers", strconv.Itoa(tb.workers)}, more...)
	if tb.noFill {
		flags = append(flags, "--no-fill")
	}
	if tb.tls {
		flags = append(flags, "--ca-cert", tb.caCert)
	}
	return flags
}

// clearFolder empties the last side's files and moves them aside. Were they
// deleted, ext4 would spend the next minute passing over their inodes for each new file.
func (tb *testbed) clearFolder() error {
	tb.newest = time.Time{}
	if err := os.MkdirAll(tb.out, 0o777); err != nil {
		return err
	}
	if err := tb.eachFile(func(path string, _ fs.FileInfo) error { return os.Truncate(path, 0) }); err != nil {
		return err
	}
	aside, err := os.MkdirTemp(filepath.Dir(tb.out), "used")
	if err != nil {
		return err
	}
	if err := os.Rename(tb.out, filepath.Join(aside, "out")); err != nil {
		return err
	}
	return os.Mkdir(tb.out, 0o777)
}

// writeRecords fills the folder as a harvest would have.
func (tb *testbed) writeRecords(context.Context) error {
	for _, entry := range sample.Entries(tb.records()) {
		if err := os.WriteFile(filepath.Join(tb.out, entry.UUID+".xml"), entry.Record(tb.size), 0o666); err != nil {
			return err
		}
	}
	return nil
}

// writeURLs makes the input a list with a line for each record.
func (tb *testbed) writeURLs(ctx context.Context, line func(collectors.Ref) string) error {
	source, err := collectorFor(tb.command, tb.starts)
	if err != nil {
		return err
	}
	var list bytes.Buffer
	for ref, err := range collectors.Collect(ctx, source, collectors.Network{}) {
		if err != nil {
			return err
		}
		fmt.Fprintln(&list, line(ref))
	}
	return os.WriteFile(tb.input, list.Bytes(), 0o666)
}

func (tb *testbed) writeURLList(ctx context.Context) error {
	return tb.writeURLs(ctx, func(ref collectors.Ref) string { return ref.URL })
}

func (tb *testbed) writeCurlConfig(ctx context.Context) error {
	return tb.writeURLs(ctx, func(ref collectors.Ref) string {
		return fmt.Sprintf("url = %q\noutput = %q", ref.URL, filepath.Join(tb.out, ref.FileName))
	})
}

// saveCatalog makes the input a copy of the start catalog.
func (tb *testbed) saveCatalog(ctx context.Context) error {
	reply := httptest.NewRecorder()
	tb.handler.ServeHTTP(reply, httptest.NewRequestWithContext(ctx, http.MethodGet, tb.starts[0], nil))
	return os.WriteFile(tb.input, reply.Body.Bytes(), 0o666)
}
