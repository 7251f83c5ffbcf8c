// Package corpus gives tests the public files in shared/, beside the checkout,
// and the tools that judge them. A test skips when one is absent.
package corpus

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Path returns the place of a file or folder in shared/.
func Path(t testing.TB, name string) string {
	t.Helper()
	_, self, _, _ := runtime.Caller(0)
	path := filepath.Join(filepath.Dir(self), "..", "..", "..", "..", "shared", filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		t.Skipf("shared/%s is absent", name)
	}
	return path
}

// Read returns a file of shared/corpus.
func Read(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(Path(t, "corpus/"+name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Table returns the rows of a tab-separated file of shared/corpus, by column name.
func Table(t testing.TB, name string) []map[string]string {
	t.Helper()
	lines := strings.Split(strings.TrimRight(string(Read(t, name)), "\n"), "\n")
	header := strings.Split(lines[0], "\t")
	var rows []map[string]string
	for _, line := range lines[1:] {
		row := map[string]string{}
		for i, cell := range strings.Split(line, "\t") {
			row[header[i]] = cell
		}
		rows = append(rows, row)
	}
	return rows
}

// Xmllint runs xmllint with args, off the network, on data if args end in "-".
func Xmllint(t testing.TB, data []byte, args ...string) (output string, ok bool) {
	t.Helper()
	if _, err := exec.LookPath("xmllint"); err != nil {
		t.Skip("xmllint is not installed")
	}
	cmd := exec.Command("xmllint", append([]string{"--nonet"}, args...)...)
	cmd.Stdin = strings.NewReader(string(data))
	out, err := cmd.CombinedOutput()
	return string(out), err == nil
}

// RequireValid fails the test unless data is valid against shared/schemas.
func RequireValid(t testing.TB, data []byte) {
	t.Helper()
	if out, ok := Xmllint(t, data, "--noout", "--schema", Path(t, "schemas/schema.xsd"), "-"); !ok {
		t.Fatalf("not schema-valid:\n%s", out)
	}
}

// Canonical returns data in C14N form.
func Canonical(t testing.TB, data []byte) string {
	t.Helper()
	out, ok := Xmllint(t, data, "--nowarning", "--c14n", "-")
	if !ok {
		t.Fatalf("xmllint --c14n: %s", out)
	}
	return out
}
