package sample

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"
)

var (
	microseconds = regexp.MustCompile(`"(?:checked|asked|since|missing_since)":(\d+)`)
	timestamps   = regexp.MustCompile(`"(?:started|finished|last_complete|last_complete_run|time|until)":"([^"]+)"`)
)

// Elapse makes it seem to an output folder that time has passed, by moving the
// times in its state back. Tests that use real sockets cannot fake the clock.
func Elapse(dir string, by time.Duration) error {
	paths, err := filepath.Glob(filepath.Join(dir, ".harvest", "*.*"))
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		var moved []byte
		for line := range bytes.Lines(data) {
			moved = append(moved, moveBack(line, by)...)
		}
		if err := os.WriteFile(path, moved, 0o666); err != nil {
			return err
		}
	}
	return err
}

// moveBack changes a line's times, and its checksum if it has a right one.
func moveBack(line []byte, by time.Duration) []byte {
	checksum := func(text []byte) []byte {
		return fmt.Appendf(nil, "%08x", crc32.ChecksumIEEE(bytes.TrimSuffix(text[min(9, len(text)):], []byte("\n"))))
	}
	replace := func(pattern *regexp.Regexp, move func(string) string) {
		line = pattern.ReplaceAllFunc(line, func(field []byte) []byte {
			value := pattern.FindSubmatch(field)[1]
			return bytes.Replace(field, value, []byte(move(string(value))), 1)
		})
	}
	checked := bytes.HasPrefix(line, checksum(line))
	replace(microseconds, func(value string) string {
		n, _ := strconv.ParseInt(value, 10, 64)
		return strconv.FormatInt(n-by.Microseconds(), 10)
	})
	replace(timestamps, func(value string) string {
		t, _ := time.Parse(time.RFC3339Nano, value)
		return t.Add(-by).Format(time.RFC3339Nano)
	})
	if checked {
		copy(line, checksum(line))
	}
	return line
}
