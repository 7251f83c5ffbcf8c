package sample

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// ask sends a request to h. Headers come as pairs of name and value.
func ask(h http.Handler, method, target, body string, headers ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(method, "http://example.org"+target, strings.NewReader(body))
	for i := 0; i < len(headers); i += 2 {
		r.Header.Add(headers[i], headers[i+1])
	}
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w
}

func get(h http.Handler, target string, headers ...string) *httptest.ResponseRecorder {
	return ask(h, http.MethodGet, target, "", headers...)
}

// expect checks a reply's status, and that its Location or body holds each part.
// A part that starts with "!" must be absent.
func expect(t *testing.T, reply *httptest.ResponseRecorder, status int, parts ...string) {
	t.Helper()
	got := reply.Header().Get("Location") + "\n" + reply.Body.String()
	if reply.Code != status {
		t.Errorf("status = %d, want %d; reply: %.600s", reply.Code, status, got)
	}
	for _, part := range parts {
		if text, absent := strings.CutPrefix(part, "!"); strings.Contains(got, text) == absent {
			t.Errorf("want %q in reply: %.1500s", part, got)
		}
	}
}

// fetch reads a whole reply over a real connection.
func fetch(client *http.Client, url string) (status int, body string, err error) {
	resp, err := client.Get(url)
	if err != nil {
		return 0, "", err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	return resp.StatusCode, string(data), err
}
