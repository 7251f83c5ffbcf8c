package paging

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/harvest/harvest/internal/mirror/digest"
)

type number int

func (n number) Identity() digest.Sum { return digest.Strings(fmt.Sprint(int(n))) }

func numbers(total, start, count int) Page[number] {
	page := Page[number]{Total: total}
	for n := range count {
		page.Items = append(page.Items, number(start+n))
	}
	return page
}

func walk(items iter.Seq2[number, error]) (got []number, faults string) {
	for item, err := range items {
		if err != nil {
			faults += err.Error() + "\n"
		} else {
			got = append(got, item)
		}
	}
	return got, faults
}

// A bubble also fails its test if a goroutine is left behind.
func TestOffsetsReadAheadConcurrentlyWithinBounds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var asked atomic.Int32
		pages := Offsets[number]{Size: 10, Ahead: 4, Fetch: func(ctx context.Context, _, _ int) (Page[number], error) {
			asked.Add(1)
			<-ctx.Done()
			return Page[number]{}, ctx.Err()
		}}
		for range pages.All(t.Context(), numbers(1_000_000, 1, 10)) {
			synctest.Wait()
			break
		}
		if asked.Load() != 4 {
			t.Errorf("%d pages were asked for, want 4", asked.Load())
		}
	})
}

func TestOffsetsHoldLittleOfAWindowThatComesInPieces(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var fetched atomic.Int32
		pages := Offsets[number]{Size: 100, Ahead: 4, Fetch: func(_ context.Context, start, _ int) (Page[number], error) {
			fetched.Add(1)
			return numbers(1000, start, 1), nil
		}}
		for range pages.All(t.Context(), Page[number]{Total: 1000}) {
			synctest.Wait()
			if got := fetched.Load(); got != 11 {
				t.Errorf("%d items are held, want the one being read and two for each of five windows", got)
			}
			break
		}
	})
}

func TestOffsetsIsolateAFailure(t *testing.T) {
	pages := Offsets[number]{Size: 16, Ahead: 3, Divisible: func(error) bool { return true }}
	pages.Fetch = func(_ context.Context, start, count int) (Page[number], error) {
		if start <= 20 && 20 < start+count {
			return Page[number]{}, errors.New("poison")
		}
		return numbers(50, start, min(count, 5)), nil
	}
	got, faults := walk(pages.All(t.Context(), Page[number]{Total: 50}))
	if want := slices.Delete(numbers(0, 1, 50).Items, 19, 20); !slices.Equal(got, want) || faults != "record 20 of the listing: poison\n" {
		t.Errorf("got %v and the faults %q", got, faults)
	}
}

func TestAfterHoldsTheServerToItsTotal(t *testing.T) {
	for phrase, next := range map[string]func(last int) Page[number]{
		"does not end":                    func(last int) Page[number] { return numbers(last+30, last+1, 10) },
		"repeats a page":                  func(int) Page[number] { return numbers(30, 1, 10) },
		"counts 30 records but listed 25": func(last int) Page[number] { return numbers(30, last+1, min(10, 25-last)) },
		"counts 30 records but listed 31": func(last int) Page[number] { return numbers(30, last+1, min(10, 31-last)) },
		"listed 10; the catalog changed":  func(int) Page[number] { return Page[number]{Total: 10} },
	} {
		got, faults := walk(After(t.Context(), numbers(30, 1, 10), func(_ context.Context, last number) (Page[number], error) {
			return next(int(last)), nil
		}))
		if !strings.Contains(faults, phrase) || len(got) > 50 {
			t.Errorf("got %d items and the faults %q, want %q", len(got), faults, phrase)
		}
	}
}

func TestOffsetsFindTheEndOfAnUndercountedSearch(t *testing.T) {
	const all = 95
	for name, counted := range map[string]func(start int) int{
		"from each page's start": func(start int) int { return start - 1 + 25 },
		"one page ahead":         func(start int) int { return start - 1 + 10 },
		"up to a cap":            func(int) int { return 30 },
		"not at all":             func(int) int { return 0 },
	} {
		pages := Offsets[number]{Size: 10, Ahead: 3}
		pages.Fetch = func(_ context.Context, start, count int) (Page[number], error) {
			return numbers(min(counted(start), all), start, min(count, all+1-start)), nil
		}
		pages.Beyond = func(ctx context.Context, start int) (Page[number], error) { return pages.Fetch(ctx, start, 10) }
		first, _ := pages.Fetch(t.Context(), 1, 10)
		if got, faults := walk(pages.All(t.Context(), first)); !slices.Equal(got, numbers(0, 1, all).Items) || faults != "" {
			t.Errorf("counted %s: got %d items and the faults %q", name, len(got), faults)
		}
	}
}

func TestOffsetsDoNotFollowATotalThatBringsNothing(t *testing.T) {
	pages := Offsets[number]{Size: 10, Fetch: func(_ context.Context, start, _ int) (Page[number], error) {
		return numbers(start+19, 1, 10), nil
	}}
	if got, faults := walk(pages.All(t.Context(), numbers(20, 1, 10))); len(got) != 10 || !strings.Contains(faults, "listed 10") {
		t.Errorf("got %d items and the faults %q", len(got), faults)
	}
}

func TestAfterGoesPastATotalThatIsSaidToBeALowerBound(t *testing.T) {
	next := func(_ context.Context, last number) (Page[number], error) {
		page := numbers(20, int(last)+1, min(10, 75-int(last)))
		page.Uncounted = true
		return page, nil
	}
	first, _ := next(t.Context(), 0)
	if got, faults := walk(After(t.Context(), first, next)); len(got) != 75 || faults != "" {
		t.Errorf("got %d items and the faults %q", len(got), faults)
	}
}
