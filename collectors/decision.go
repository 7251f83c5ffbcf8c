package collectors

// Decision tells what a collector did with a dataset or catalog, and why.
type Decision struct {
	Verdict Verdict
	// Reason is the pattern, filter or schema behind the verdict, or the text
	// of a notice. Decisions are counted by verdict and reason.
	Reason string
	// Subject is the dataset's ID or name, or the catalog's URL.
	Subject string
	// Branch is set when the subject is not one record but a part of the source
	// whose records, if left out, are never seen.
	Branch bool
	// Key is the [Ref.Key] of a record, or the [Ref.Group] of a branch.
	Key string
}

// Verdict is the kind of a [Decision].
type Verdict string

// The verdicts.
const (
	Kept         Verdict = "kept"
	Skipped      Verdict = "skipped"      // by a skip pattern
	NotSelected  Verdict = "not selected" // by any select pattern
	OutOfDates   Verdict = "outside the dates"
	OutOfReach   Verdict = "out of reach" // past the depth, or on another host
	NoService    Verdict = "no ISO service"
	NotISO       Verdict = "not ISO" // such as Dublin Core
	NoURL        Verdict = "no URL"  // a row of a table
	OtherService Verdict = "not of that service"
	InSeries     Verdict = "part of a series"
	Duplicate    Verdict = "already seen"
	Container    Verdict = "only holds others"
	// Searched says that the server applied a search, so the listing does not
	// show what was left out.
	Searched Verdict = "searched"
	// Notice is something the user should know about the listing as a whole.
	Notice Verdict = "notice"
)

// Excludes reports whether the verdict comes from the user's filters.
func (v Verdict) Excludes() bool {
	switch v {
	case Skipped, NotSelected, OutOfDates, OutOfReach, Searched:
		return true
	}
	return false
}
