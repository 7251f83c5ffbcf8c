package template

import "testing"

// Package namers tests the fields and functions through its public API.

func TestInputsFollowOnlyTheTablesInUse(t *testing.T) {
	inputs := func(used, unused string) string {
		parsed, err := Path(`{{lookup "used" .ID}}`, Tables{"used": {"a": used}, "unused": {"a": unused}})
		if err != nil {
			t.Fatal(err)
		}
		return parsed.Inputs
	}
	if inputs("x", "x") == inputs("y", "x") {
		t.Error("a change to the table in use goes unnoticed")
	}
	if inputs("x", "x") != inputs("x", "y") {
		t.Error("a change to another table counts")
	}
}

func TestSlug(t *testing.T) {
	for text, want := range map[string]string{" Côte d'Azur (2024) ": "cote-d-azur-2024", "CO₂": "co2", "海 温": "海-温", "?!": ""} {
		if got := slug(text); got != want {
			t.Errorf("slug(%q) = %q, want %q", text, got, want)
		}
	}
}
