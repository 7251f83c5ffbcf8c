package check

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/harvest/harvest/internal/record/rules"
)

const reencode = "Save it as UTF-8, or harvest it: every harvest converts its records."

// Rules about the files that a catalog loads by itself.
var (
	ckanFileName = rules.Define("ckan-file-name", rules.Error, "CKAN skips the file",
		"Rename it, or harvest with another --namer.")
	pycswFileName = rules.Define("pycsw-file-name", rules.Warning, "pycsw's load-records skips the file",
		"Rename it, or send the folder with harvest publish csw.")
	ckanEncoding  = rules.Define("ckan-encoding", rules.Error, "CKAN and data.gov need UTF-8", reencode)
	pycswEncoding = rules.Define("pycsw-encoding", rules.Warning, "pycsw 3's load-records needs UTF-8", reencode)
)

// checkLoading applies a catalog's rules about a file's name and bytes.
func (f *File) checkLoading(catalog rules.Catalog, data []byte) {
	switch catalog {
	case rules.CKAN:
		if reason := skippedName(f.Path, "_"); reason != "" {
			f.add(ckanFileName, reason)
		} else if strings.Contains("/"+f.Path, "/_") {
			f.add(ckanFileName, `the name of a folder above it starts with "_"`)
		}
		if !utf8.Valid(data) {
			f.addFinding(rules.Finding{Rule: ckanEncoding, Repairable: true})
		}
	case rules.Pycsw:
		if reason := skippedName(f.Path, "."); reason != "" {
			f.add(pycswFileName, reason)
		}
		if !utf8.Valid(data) {
			f.addFinding(rules.Finding{Rule: pycswEncoding, Repairable: true})
		}
	}
}

// skippedName says why a loader that wants ".xml" and passes over names with
// the given prefix would not see a file, or returns "".
func skippedName(file, prefix string) string {
	switch name := path.Base(file); {
	case !strings.HasSuffix(name, ".xml"):
		return "its name does not end in lower-case .xml"
	case strings.HasPrefix(name, prefix):
		return fmt.Sprintf("its name starts with %q", prefix)
	}
	return ""
}

func distinctCatalogs(asked []rules.Catalog) ([]rules.Catalog, error) {
	var catalogs []rules.Catalog
	for _, name := range asked {
		catalog, err := rules.ParseCatalog(string(name))
		if err != nil {
			return nil, err
		}
		catalogs = append(catalogs, catalog)
	}
	slices.Sort(catalogs)
	return slices.Compact(catalogs), nil
}
