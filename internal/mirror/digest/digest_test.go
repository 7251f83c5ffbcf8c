package digest

import "testing"

// Sums are stored in a folder's state, so the function must never change.
func TestTextForm(t *testing.T) {
	const ofNothing = "99aa06d3014798d86001c324"
	if text, err := Bytes(nil).MarshalText(); err != nil || string(text) != ofNothing {
		t.Errorf("got %s, %v", text, err)
	}
	var sum Sum
	if err := sum.UnmarshalText([]byte(ofNothing)); err != nil || sum != Bytes(nil) {
		t.Errorf("read back as %v, %v", sum, err)
	}
	for _, bad := range []string{"", ofNothing + "00", "x" + ofNothing[1:]} {
		if sum.UnmarshalText([]byte(bad)) == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

func TestStringsKeepTheirBoundaries(t *testing.T) {
	if Strings("ab", "c") == Strings("a", "bc") || Strings("a") == Strings("a", "") {
		t.Error("different sequences have one sum")
	}
}

func TestSet(t *testing.T) {
	if set := (Set{}); !set.Add("a") || !set.Add("b") || set.Add("a") {
		t.Error("Add is wrong about what is new")
	}
}
