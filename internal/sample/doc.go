// Package sample imitates the servers that harvest collects from, for the
// demo, the tests and the benchmarks.
//
// Each server is a plain [net/http.Handler] that is safe for concurrent use
// and may be edited while it serves. They reproduce the traps of the real
// software, such as silent page caps, errors sent with status 200 and login
// pages in place of a 404, so that a client has to cope with them here too.
//
// Records describe invented ocean datasets. Their content follows from their
// path or identifier and is the same on every run.
package sample
