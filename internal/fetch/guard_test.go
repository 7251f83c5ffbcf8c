package fetch

import (
	"net/http"
	"net/netip"
	"slices"
	"testing"
)

// No test here touches a socket: names resolve and addresses answer in memory.

const refused = "!led to the private address"

func TestIsPrivate(t *testing.T) {
	for want, addrs := range map[bool][]string{
		true: {
			"127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.0.1", "169.254.0.1", "100.64.0.1", "0.0.0.0", "224.0.0.1",
			"::", "::1", "fe80::1%eth0", "fd00::1", "::ffff:10.0.0.1", "64:ff9b::10.0.0.1",
		},
		false: {"203.0.113.1", "2001:db8::1", "::ffff:203.0.113.1", "64:ff9b::203.0.113.1"},
	} {
		for _, addr := range addrs {
			if isPrivate(netip.MustParseAddr(addr)) != want {
				t.Errorf("isPrivate(%s) = %t", addr, !want)
			}
		}
	}
}

func TestGuard(t *testing.T) {
	const inside = "http://inside.test"
	for name, c := range map[string]struct {
		starts  []string
		allow   bool
		url     string
		dialled string // empty: refused
	}{
		"public to a private name":        {url: inside},
		"public to a private address":     {url: "http://[fd00::1]:8080"},
		"public to mixed answers":         {url: "http://mixed.test", dialled: "203.0.113.9:80"},
		"allowed by the user":             {url: inside, allow: true, dialled: "10.0.0.1:80"},
		"private to private":              {starts: []string{inside}, url: "http://10.0.0.2", dialled: "10.0.0.2:80"},
		"mixed starts, to a start":        {starts: []string{inside, site}, url: inside, dialled: "10.0.0.1:80"},
		"mixed starts, to its other port": {starts: []string{inside, site}, url: inside + ":81"},
	} {
		onPipes(t, name, func(w *testWeb) {
			w.dns = map[string][]string{"inside.test": {"10.0.0.1"}, "mixed.test": {"10.0.0.1", "2001:db8::1", "203.0.113.9"}}
			want, dialled := refused, []string(nil)
			if c.dialled != "" {
				want, dialled = "ok", []string{c.dialled}
			}
			wantGet(w.T, w.client(Config{Settings: Settings{AllowPrivate: c.allow}}, c.starts...), c.url, want)
			if !slices.Equal(w.dialled, dialled) {
				w.Errorf("dialled %v, want %v", w.dialled, dialled)
			}
		})
	}
	onPipes(t, "by redirect", func(w *testWeb) {
		w.serve(status(302, "Location", "http://10.0.0.1/"))
		wantGet(w.T, w.client(Config{}), site, refused)
		w.wantRequests(1)
	})
	onPipes(t, "a start that turns private", func(w *testWeb) {
		c := w.client(Config{})
		wantGet(w.T, c, site, "ok")
		c.Close()
		w.dns = map[string][]string{"site.test": {"10.0.0.1"}}
		wantGet(w.T, c, site, refused)
	})
	onPipes(t, "an unknown host", func(w *testWeb) {
		w.dns = map[string][]string{"site.test": nil}
		wantGet(w.T, w.client(Config{}), site, "!there is no host site.test")
	})
}

func TestProxy(t *testing.T) {
	onPipes(t, "", func(w *testWeb) {
		w.dns = map[string][]string{"known-to-the-proxy.test": nil}
		w.serve(func(out http.ResponseWriter, r *http.Request) { say(r.RequestURI)(out, r) })
		c := w.client(Config{})
		c.transport.(*transport).Proxy = http.ProxyURL(mustParse(w.T, "http://10.0.0.8:3128"))
		wantGet(w.T, c, site+"/a", site+"/a")
		wantGet(w.T, c, "http://known-to-the-proxy.test/", "http://known-to-the-proxy.test/")
		wantGet(w.T, c, "http://10.0.0.1/", refused)
		if dialled := slices.Compact(w.dialled); !slices.Equal(dialled, []string{"10.0.0.8:3128"}) {
			w.Errorf("dialled %v, want only the proxy", dialled)
		}
	})
}
