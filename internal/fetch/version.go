package fetch

import (
	"runtime/debug"
	"strings"
)

const modulePath = "github.com/harvest/harvest"

var userAgent = "harvest/" + Version() + " (ISO 19115 metadata harvester; +https://" + modulePath + ")"

// release is set by the linker in release builds.
var release string

// Version returns the release of harvest, such as "1.2.0", or "dev" if the build has none.
func Version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if number, tagged := strings.CutPrefix(module.Version, "v"); tagged && module.Path == modulePath {
				return number
			}
		}
	}
	return "dev"
}
