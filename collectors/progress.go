package collectors

// Progress remembers how far a listing got before it ran out of time, so that
// the next one need not repeat its start. The downloader has one.
type Progress interface {
	// Finish notes that all the records of a part have been yielded.
	Finish(part string)
	// Finished reports whether an earlier listing has dealt with a part. If so,
	// this one is not taken for complete.
	Finished(part string) bool
}

// Progress returns where a collector may note the parts of its source that it
// has finished, under any names that last from run to run, and ask which it may
// pass over. Use it only on the goroutine that yields.
func (s *Session) Progress() Progress {
	if s.progress == nil {
		return noProgress{}
	}
	return s.progress
}

// Resume sets the session's Progress. Call it before the listing starts.
func (s *Session) Resume(progress Progress) { s.progress = progress }

type noProgress struct{}

func (noProgress) Finish(string)        {}
func (noProgress) Finished(string) bool { return false }
