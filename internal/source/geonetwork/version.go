package geonetwork

import (
	"fmt"
	"slices"
)

// Version is a release of GeoNetwork. It is zero if the server does not tell.
type Version struct{ Major, Minor, Patch int }

// parseVersion needs only the first two numbers, and ignores any suffix.
func parseVersion(text string) (v Version, err error) {
	if n, _ := fmt.Sscanf(text, "%d.%d.%d", &v.Major, &v.Minor, &v.Patch); n < 2 {
		return Version{}, fmt.Errorf("%.40q is not a version", text)
	}
	return v, nil
}

// Known reports whether the server told its version.
func (v Version) Known() bool { return v != Version{} }

// Before reports whether v is known to be older than that release.
func (v Version) Before(major, minor, patch int) bool {
	return v.Known() && slices.Compare([]int{v.Major, v.Minor, v.Patch}, []int{major, minor, patch}) < 0
}

// AtLeast reports whether v is known to be of that series or a later one.
func (v Version) AtLeast(major, minor int) bool { return v.Known() && !v.Before(major, minor, 0) }

func (v Version) String() string { return fmt.Sprintf("%d.%d.%d", v.Major, v.Minor, v.Patch) }
