package fetch

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"testing"
)

func showSecrets(w http.ResponseWriter, r *http.Request) {
	user, password, _ := r.BasicAuth()
	fmt.Fprintf(w, "%s:%s %s %s %s", user, password, r.Header.Get("Token"), r.Header.Get("X-XSRF-TOKEN"), r.Header.Get("Cookie"))
}

var signedIn = Config{Settings: Settings{User: "ann", Password: "s3cret", Header: http.Header{"token": {"Bearer t0ken"}}}}

func TestSecretsStayAtTheirOrigin(t *testing.T) {
	const all, none = "ann:s3cret Bearer t0ken xsrf id=7", ":   "
	for location, want := range map[string]string{
		"/new": all, "http://SITE.test:80/new": all,
		"http://site.test:8080/": none, "http://sub.site.test/": none, "http://bob:pw@other.test/": none,
	} {
		onLoopback(t, location, func(w *testWeb) {
			w.serve(route("/old", status(302, "Location", location, "Set-Cookie", "id=7; Domain=site.test"), showSecrets))
			wantReply(w.T, w.client(signedIn), Request{URL: site + "/old", Header: http.Header{"X-Xsrf-Token": {"xsrf"}}}, want)
		})
	}
	onLoopback(t, "a sign-in form", func(w *testWeb) {
		w.serve(route("/old", status(307, "Location", "http://other.test/"), echo))
		wantReply(w.T, w.client(signedIn), Request{Method: "POST", URL: site + "/old", Body: []byte("s3cret")}, "!redirected to http://other.test:80")
		w.wantRequests(1)
	})
}

func TestLogins(t *testing.T) {
	for _, c := range []struct {
		starts    []string
		settings  Settings
		url, want string
	}{
		{[]string{"http://a:p%2Fw@h"}, Settings{User: "b"}, "http://h/x", "a:p%2Fw"},
		{[]string{"http://a@h"}, Settings{Password: "pw"}, "http://h/x", "a:pw"},
		{[]string{"http://a:pw@h"}, Settings{}, "https://h", "a:pw"},
		{[]string{"https://a:pw@h"}, Settings{}, "http://h", ""},
		{[]string{"http://a:pw@h:81"}, Settings{}, "https://h", ""},
		{[]string{"http://a:pw@h", "http://i"}, Settings{}, "http://i", ""},
		{[]string{"https://a:pw@h", "http://h"}, Settings{}, "https://h", "a:pw"},
		{[]string{"http://a:pw@h", "https://b:pw@h"}, Settings{}, "https://h", "b:pw"},
	} {
		if got := newClient(t, Config{Settings: c.settings}, c.starts...).Login(mustParse(t, c.url)); got.String() != c.want {
			t.Errorf("starting at %v, %s gets %q, want %q", c.starts, c.url, got, c.want)
		}
	}
	config := signedIn
	config.Starts = []*url.URL{mustParse(t, "http://h"), mustParse(t, "http://i")}
	if _, err := New(config); !errors.Is(err, errManyOrigins) {
		t.Errorf("one password for two servers: %v", err)
	}
}

func TestSecretsAreScrubbed(t *testing.T) {
	onLoopback(t, "", func(w *testWeb) {
		w.serve(func(out http.ResponseWriter, r *http.Request) {
			out.WriteHeader(403)
			fmt.Fprint(out, r.Header.Get("Authorization"), " ")
			showSecrets(out, r)
		})
		_, err := w.client(signedIn).Bytes(w.Context(), Request{URL: site})
		if want := `HTTP 403 Forbidden, with text saying "Basic *** ann:*** Bearer ***"`; Status(err) != 403 || err.Error() != want {
			w.Errorf("error = %v, want %s", err, want)
		}
	})
}
