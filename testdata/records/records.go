// Package records holds ISO records written for this project's tests.
package records

import _ "embed"

var (
	// Buoy is a gmd record with most kinds of property, some of them nil.
	//go:embed buoy.xml
	Buoy string

	// Bare is a gmi record with unusual prefixes, and no identifier, title or links.
	//go:embed bare.xml
	Bare string
)
