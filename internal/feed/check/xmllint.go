package check

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"unicode"

	"golang.org/x/sync/errgroup"

	"github.com/harvest/harvest/internal/feed/folder"
)

// ErrNoXmllint reports that a schema was given and xmllint is not on the PATH.
var ErrNoXmllint = errors.New("schema validation needs xmllint, which is not installed")

const (
	maxBatchBytes = 24 << 10 // of arguments; Windows has the shortest command line, at 32 KiB
	maxBatchFiles = 500      // enough to repay compiling the schema, few enough to share between cores

	exitBadSchema = 5
)

// xmllint validates the files of one folder against one schema.
type xmllint struct{ program, dir, schema string }

// newXmllint makes sure that the schema compiles, as xmllint would otherwise go
// on to read every file without it.
func newXmllint(ctx context.Context, dir, schema string) (*xmllint, error) {
	program, err := exec.LookPath("xmllint")
	if err != nil {
		return nil, fmt.Errorf("%w: install libxml2-utils (Debian, Ubuntu) or libxml2 (Fedora, Homebrew, conda)", ErrNoXmllint)
	}
	absolute, err := filepath.Abs(schema)
	if err == nil {
		absolute, err = filepath.EvalSymlinks(absolute)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the schema %s: %s (it must be a local file)", schema, folder.WithoutPath(err))
	}
	if info, err := os.Stat(absolute); err != nil || !info.Mode().IsRegular() {
		return nil, fmt.Errorf("the schema %s is not a file: name the main .xsd", schema)
	}
	if _, err := os.Stat(dir); err != nil { // all of it is in a preview
		dir = ""
	}
	x := &xmllint{program: program, dir: dir, schema: absolute}
	output, status, err := x.run(ctx, strings.NewReader("<probe/>"), "-")
	if err != nil {
		return nil, err
	}
	if status == exitBadSchema {
		return nil, fmt.Errorf("the schema %s does not compile (its imports must be local files): %s",
			schema, printable(firstComplaint(output)))
	}
	return x, nil
}

// run returns xmllint's messages and exit status.
func (x *xmllint) run(ctx context.Context, stdin io.Reader, names ...string) (output string, status int, err error) {
	cmd := exec.CommandContext(ctx, x.program, append([]string{"--nonet", "--noout", "--schema", x.schema}, names...)...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stdin, cmd.Stderr = x.dir, stdin, &stderr
	err = cmd.Run()
	if ctx.Err() != nil {
		return "", 0, ctx.Err()
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && !(ok && exit.Exited()) {
		return "", 0, fmt.Errorf("running xmllint: %w", err)
	}
	return stderr.String(), cmd.ProcessState.ExitCode(), nil
}

// validate notes on each record whether it breaks the schema, and whether it
// still would after repair.
func (x *xmllint) validate(ctx context.Context, files []File) error {
	if err := x.validateAll(ctx, files); err != nil {
		return err
	}
	return x.markRepairable(ctx, files)
}

func (x *xmllint) validateAll(ctx context.Context, files []File) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	var named []*File
	for i := range files {
		switch f := &files[i]; {
		case !f.isRecord:
		case isAmbiguous(f.Path):
			group.Go(func() error { return x.validateAlone(ctx, f) })
		default:
			named = append(named, f)
		}
	}
	for _, batch := range batches(named) {
		group.Go(func() error { return x.validateBatch(ctx, batch) })
	}
	return group.Wait()
}

// isAmbiguous reports whether a name could break the lines of xmllint's output.
func isAmbiguous(path string) bool { return strings.ContainsFunc(path, unicode.IsControl) }

// argument names f so that xmllint takes it for neither an option nor a URL.
func argument(f *File) string { return cmp.Or(f.preview, "./"+f.Path) }

func (x *xmllint) path(f *File) string {
	return cmp.Or(f.preview, filepath.Join(x.dir, filepath.FromSlash(f.Path)))
}

func batches(files []*File) (all [][]*File) {
	const quotesAndSpace = 3
	from, size := 0, 0
	for i, f := range files {
		length := len(argument(f)) + quotesAndSpace
		if i > from && (size+length > maxBatchBytes || i-from == maxBatchFiles) {
			all, from, size = append(all, files[from:i]), i, 0
		}
		size += length
	}
	if from < len(files) {
		all = append(all, files[from:])
	}
	return all
}

func (x *xmllint) validateBatch(ctx context.Context, batch []*File) error {
	names := make([]string, len(batch))
	for i, f := range batch {
		names[i] = argument(f)
	}
	output, _, err := x.run(ctx, nil, names...)
	if err != nil {
		return err
	}
	verdicts := readVerdicts(output)
	for _, f := range batch {
		switch fault, judged := verdicts[argument(f)]; {
		case !judged: // xmllint could not open or parse it; alone, it says why
			if err := x.validateAlone(ctx, f); err != nil {
				return err
			}
		case fault != "":
			f.add(schemaInvalid, fault)
		}
	}
	return nil
}

// validateAlone keeps the file's name from xmllint.
func (x *xmllint) validateAlone(ctx context.Context, f *File) error {
	file, err := os.Open(x.path(f))
	if err != nil {
		f.add(unreadable, folder.WithoutPath(err).Error())
		return nil
	}
	defer file.Close()
	output, _, err := x.run(ctx, file, "-")
	if err != nil {
		return err
	}
	switch fault, judged := readVerdicts(output)["-"]; {
	case !judged:
		f.add(schemaInvalid, "xmllint could not read it: "+firstComplaint(output))
	case fault != "":
		f.add(schemaInvalid, fault)
	}
	return nil
}

var (
	validityError = regexp.MustCompile(`:(\d+): (?:element \S+: )?Schemas validity error : (.*)`)
	namespaceName = regexp.MustCompile(`\{(?:https?|urn):[^}]*\}`)
)

// readVerdicts maps each name that xmllint judged to its fault, or to "" if it
// is valid. Messages spell a name as a URL, so they are matched to a file by the
// verdict that follows them, which spells it as it was given.
func readVerdicts(output string) map[string]string {
	verdicts := map[string]string{}
	first, faults := "", 0
	for line := range strings.Lines(output) {
		line = strings.TrimRight(line, "\r\n")
		if name, ok := strings.CutSuffix(line, " validates"); ok {
			verdicts[name], faults = "", 0
		} else if name, ok := strings.CutSuffix(line, " fails to validate"); ok {
			verdicts[name], faults = summarise(first, faults), 0
		} else if strings.Contains(line, "Schemas validity error") {
			if faults++; faults == 1 {
				first = line
			}
		}
	}
	return verdicts
}

func summarise(first string, faults int) string {
	if faults == 0 {
		return "xmllint gave no reason"
	}
	if match := validityError.FindStringSubmatch(first); match != nil {
		first = "line " + match[1] + ": " + namespaceName.ReplaceAllString(match[2], "")
	}
	if first = clip(first, 300); faults > 1 {
		first += " (and " + commas(faults-1) + " more)"
	}
	return first
}

// firstComplaint skips the warnings that large schemas give about repeated imports.
func firstComplaint(output string) string {
	for line := range strings.Lines(output) {
		if strings.Contains(line, "error") {
			output = line
			break
		}
	}
	return clip(strings.TrimSpace(output), maxTextLength)
}
