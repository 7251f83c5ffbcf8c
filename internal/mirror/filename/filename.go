// Package filename makes names that are safe on Linux, macOS and Windows, and
// that web servers and catalogs do not pass over.
package filename

import (
	"errors"
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/harvest/harvest/internal/mirror/digest"
)

const (
	extension = ".xml"
	// maxPart leaves room for suffixes within the usual limit of 255 bytes.
	maxPart  = 200
	maxParts = 16
)

// Flat makes text one part of a path: its slashes do not make folders.
func Flat(text string) string { return strings.ReplaceAll(text, "/", "_") }

// Safe turns a namer's result into a relative path that ends in .xml. Slashes
// make folders, and nothing leads out of the output folder.
func Safe(name string) (string, error) {
	if strings.EqualFold(path.Ext(name), extension) {
		name = name[:len(name)-len(extension)]
	}
	parts := strings.Split(name, "/")
	for i := range parts {
		parts[i] = safePart(parts[i])
	}
	file := parts[len(parts)-1]
	if file == "" {
		return "", errors.New("the file name is empty")
	}
	parts = slices.DeleteFunc(parts[:len(parts)-1], func(part string) bool { return part == "" })
	if len(parts) >= maxParts {
		return "", errors.New("the file name has more than 15 levels of folders")
	}
	for i, folder := range parts {
		// A folder must not pass for a record, nor take the index's name.
		if ext := strings.ToLower(path.Ext(folder)); ext == extension || ext == ".html" {
			parts[i] += "_"
		}
	}
	return strings.Join(append(parts, file+extension), "/"), nil
}

func safePart(part string) string {
	part = strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) || r == unicode.ReplacementChar || strings.ContainsRune(`\:*?"<>|`, r) {
			return '_'
		}
		return r
	}, norm.NFC.String(part))
	// pycsw passes over names that start with a dot, and CKAN those with an underscore.
	part = strings.TrimRight(strings.TrimLeft(part, "._ "), ". ")
	if stem, _, _ := strings.Cut(part, "."); isDevice(strings.TrimRight(stem, " ")) {
		part = stem + "_" + part[len(stem):]
	}
	if len(part) > maxPart {
		part = strings.ToValidUTF8(part[:maxPart-9], "") + "-" + digest.Strings(part).String()[:8]
	}
	return part
}

// isDevice reports whether Windows would open a device for this name.
func isDevice(stem string) bool {
	if len(stem) > len("CONOUT$") {
		return false
	}
	stem = strings.ToUpper(stem)
	if port := strings.TrimRight(stem, "0123456789¹²³"); port != stem {
		return port == "COM" || port == "LPT"
	}
	return slices.Contains([]string{"CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"}, stem)
}

// Suffixed returns a Safe name with a suffix before its extension.
func Suffixed(name, suffix string) string {
	stem := strings.TrimSuffix(name, extension)
	if inner, double := strings.CutSuffix(stem, ".iso"); double {
		return inner + "-" + suffix + ".iso" + extension
	}
	return stem + "-" + suffix + extension
}

// Key is the same for two Safe names that some file system takes for one.
func Key(name string) digest.Sum {
	if strings.IndexFunc(name, func(r rune) bool { return r > unicode.MaxASCII }) >= 0 {
		name = cases.Fold().String(norm.NFD.String(name))
	}
	return digest.Strings(strings.ToUpper(name))
}
