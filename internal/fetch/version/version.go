// Package version tells which release of harvest is running.
package version

import (
	"runtime/debug"
	"strings"
)

// Module is the project's import path.
const Module = "github.com/harvest/harvest"

// release is set by the linker in release builds.
var release string

// String returns the version, such as "1.2.0", or "dev" if the build has none.
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if number, tagged := strings.CutPrefix(module.Version, "v"); tagged && module.Path == Module {
				return number
			}
		}
	}
	return "dev"
}
