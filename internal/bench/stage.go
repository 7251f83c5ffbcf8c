package main

import (
	"bytes"
	"context"
	"encoding/pem"
	"fmt"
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

// A stage is a site that is being served, with the files of the side at work.
type stage struct {
	site
	out, stdout, input, caCert string

	servers []*httptest.Server
	starts  []string     // each host's start URL
	handler http.Handler // of the last host

	requests  atomic.Int64
	lastReply atomic.Int64 // of any host but a slow one, in Unix nanoseconds
	newest    time.Time    // the latest modification in out
}

// openStage serves s and keeps its files in dir. Call close even after an error.
func openStage(s site, dir string) (*stage, error) {
	st := &stage{
		site: s, out: filepath.Join(dir, "out"), stdout: filepath.Join(dir, "stdout"),
		input: filepath.Join(dir, "input"), caCert: filepath.Join(dir, "ca.pem"),
	}
	if s.build == nil {
		return st, nil
	}
	for host := range s.hostCount() {
		st.handler = s.build(s, host)
		server := httptest.NewUnstartedServer(st.behindNetwork(st.handler, host == 0 && s.slowHost > 0))
		if s.tls {
			server.StartTLS()
		} else {
			server.Start()
		}
		st.servers, st.starts = append(st.servers, server), append(st.starts, server.URL+s.path)
	}
	if !s.tls {
		return st, nil
	}
	certificate := &pem.Block{Type: "CERTIFICATE", Bytes: st.servers[0].Certificate().Raw}
	return st, os.WriteFile(st.caCert, pem.EncodeToMemory(certificate), 0o666)
}

func (st *stage) close() {
	for _, server := range st.servers {
		server.Close()
	}
}

func (st *stage) behindNetwork(next http.Handler, slow bool) http.Handler {
	if st.gzip {
		next = gzhttp.GzipHandler(next)
	}
	if st.faultRate > 0 {
		next = sample.NewFlaky(sample.FlakyOptions{Seed: 1, Rate: st.faultRate}, next)
	}
	if st.latency > 0 {
		next = sample.Delay(st.latency, next)
	}
	if slow {
		next = sample.Delay(st.slowHost, next)
	}
	// A sample.Meter would keep the targets of a million requests.
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		st.requests.Add(1)
		if st.gzip {
			r.Header.Set("Accept-Encoding", "gzip") // the same coding for every side
		}
		next.ServeHTTP(w, r)
		if !slow {
			st.lastReply.Store(time.Now().UnixNano())
		}
	})
}

// flags are understood alike by the command line, the library and the peers.
func (st *stage) flags(more ...string) []string {
	flags := append([]string{"--workers", strconv.Itoa(st.workers)}, more...)
	if st.tls {
		flags = append(flags, "--ca-cert", st.caCert)
	}
	return flags
}

func (st *stage) clearFolder() error {
	st.newest = time.Time{}
	if err := os.RemoveAll(st.out); err != nil {
		return err
	}
	return os.Mkdir(st.out, 0o777)
}

// writeRecords fills the folder as a harvest would have.
func (st *stage) writeRecords(context.Context) error {
	for _, entry := range sample.Entries(st.records()) {
		if err := os.WriteFile(filepath.Join(st.out, entry.UUID+".xml"), entry.Record(st.size), 0o666); err != nil {
			return err
		}
	}
	return nil
}

// writeURLs makes the input a list with a line for each record.
func (st *stage) writeURLs(ctx context.Context, line func(collectors.Ref) string) error {
	source, err := collectorFor(st.command, st.starts)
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
	return os.WriteFile(st.input, list.Bytes(), 0o666)
}

func (st *stage) writeURLList(ctx context.Context) error {
	return st.writeURLs(ctx, func(ref collectors.Ref) string { return ref.URL })
}

func (st *stage) writeCurlConfig(ctx context.Context) error {
	return st.writeURLs(ctx, func(ref collectors.Ref) string {
		return fmt.Sprintf("url = %q\noutput = %q", ref.URL, filepath.Join(st.out, ref.FileName))
	})
}

// saveCatalog makes the input a copy of the start catalog.
func (st *stage) saveCatalog(ctx context.Context) error {
	reply := httptest.NewRecorder()
	st.handler.ServeHTTP(reply, httptest.NewRequestWithContext(ctx, http.MethodGet, st.starts[0], nil))
	return os.WriteFile(st.input, reply.Body.Bytes(), 0o666)
}
