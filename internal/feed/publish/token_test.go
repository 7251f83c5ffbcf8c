package publish_test

import (
	"net/url"
	"os"
	"testing"

	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/sample"
)

func TestANewTokenIsNoNewCatalog(t *testing.T) {
	f := pycsw(t, sample.PycswOptions{})
	address, err := url.Parse(f.target.URL)
	f.must(err)
	f.target.URL = address.String() + "?token=first"
	f.add("a")
	f.publish(counts{Inserted: 1})

	// In format 1 the token was part of the journal's name.
	former := digest.Strings("csw", address.Host, address.Path, "token=first")
	f.must(os.Rename(f.stateFile(), f.path(".harvest/publish-"+former.String()+".log")))
	f.publish(counts{Unchanged: 1})
	f.target.URL = address.String() + "?token=second"
	f.publish(counts{Unchanged: 1})
}
