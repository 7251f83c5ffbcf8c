package fetch

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
)

func TestWithoutTokens(t *testing.T) {
	for text, want := range map[string]string{
		"http://h/a?token=s3":                                 "http://h/a",
		"http://h/a?b=%20&API_KEY=s3&c#top":                   "http://h/a?b=%20&c#top",
		"thredds h/a?access_token=s3 h/b?x=1&authkey=s3":      "thredds h/a h/b?x=1",
		"http://h/a?X-Amz-Date=1&X-Amz-Signature=s3: refused": "http://h/a: refused",
		"h/iso?dataset=a&catalog=h%2Fc.xml%3Ftoken%3Ds3&b=1":  "h/iso?dataset=a&catalog=h%2Fc.xml&b=1",
		"h/a?key=AIzaSyA-0123456789abcdef":                    "h/a",
	} {
		if got := WithoutTokens(text); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
	const plain = "h/a?dataset=token&prefix=secret/&service=CSW&continuation-token=x&author=me&key=buoy7&key=3f2504e0-4f89-11d3-9a0c-0305e82c3301"
	if got := WithoutTokens(plain); got != plain {
		t.Errorf("got %s", got)
	}
}

func TestTokensGoToTheirOriginAlone(t *testing.T) {
	var asked []string
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { asked = append(asked, "other "+r.RequestURI) }))
	defer other.Close()
	own := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if asked = append(asked, r.RequestURI); r.URL.Path == "/a/away" {
			http.Redirect(w, r, other.URL+"/file?sig=theirs", http.StatusFound)
		} else {
			http.Error(w, "bad token "+r.FormValue("token"), http.StatusForbidden)
		}
	}))
	defer own.Close()
	a, _ := ParseURL(own.URL + "/a/?token=first%21")
	b, _ := ParseURL(own.URL + "/b/?x=1&token=second")
	client, err := New(Config{Starts: []*url.URL{a, b}})
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	for _, path := range []string{"/a/1?v=2", "/b/1", "/a/2?token=third"} {
		if _, err := client.Bytes(t.Context(), Request{URL: own.URL + path}); err == nil || !strings.Contains(err.Error(), `"bad token ***"`) {
			t.Errorf("%s: %v", path, err)
		}
	}
	if _, err := client.Bytes(t.Context(), Request{URL: own.URL + "/a/away"}); err != nil {
		t.Error(err)
	}
	want := []string{"/a/1?v=2&token=first%21", "/b/1?token=second", "/a/2?token=third", "/a/away?token=first%21", "other /file?sig=theirs"}
	if !slices.Equal(asked, want) {
		t.Errorf("asked for %q, want %q", asked, want)
	}
}
