package fetch

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"time"
)

// network is what the transport needs of the system; tests give it stubs.
type network struct {
	lookup func(ctx context.Context, host string) ([]netip.Addr, error)
	dial   func(ctx context.Context, address string) (net.Conn, error)
	proxy  func(*http.Request) (*url.URL, error)
}

func systemNetwork(timeout time.Duration) network {
	dialer := net.Dialer{Timeout: min(timeout, 15*time.Second)}
	return network{
		lookup: func(ctx context.Context, host string) ([]netip.Addr, error) {
			return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
		},
		dial: func(ctx context.Context, address string) (net.Conn, error) {
			return dialer.DialContext(ctx, "tcp", address)
		},
		proxy: http.ProxyFromEnvironment,
	}
}

// transport is a connection pool that dials only addresses its guard allows.
type transport struct {
	*http.Transport
	network network
	guard   *guard
}

func newTransport(config Config, network network) (*transport, error) {
	roots, err := trustedRoots(config.CACert)
	if err != nil {
		return nil, err
	}
	t := &transport{network: network, guard: newGuard(config, network.lookup)}
	t.Transport = &http.Transport{
		Proxy: network.proxy, DialContext: t.dial, TLSClientConfig: &tls.Config{RootCAs: roots},
		MaxIdleConnsPerHost: config.Workers, IdleConnTimeout: time.Minute, TLSHandshakeTimeout: config.Timeout,
		ReadBufferSize:     16 << 10, // a small record in one read
		DisableCompression: true,     // Response does it, under a size limit
	}
	return t, nil
}

func trustedRoots(file string) (*x509.CertPool, error) {
	if file == "" {
		return nil, nil
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("ca-cert: %w", err)
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, fmt.Errorf("reading the system's certificates: %w", err)
	}
	if der, err := x509.ParseCertificate(data); err == nil { // as authorities publish theirs
		roots.AddCert(der)
	} else if !roots.AppendCertsFromPEM(data) {
		return nil, fmt.Errorf("ca-cert: %s holds no PEM certificate, nor one in DER", file)
	}
	return roots, nil
}

// toProxy marks the context of a request that goes through the user's proxy,
// which may itself be on a private address.
type toProxy struct{}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if proxy, _ := t.Proxy(req); proxy != nil { // Transport.RoundTrip reports a bad proxy setting
		// A failed lookup is no error here, as the proxy may know the name.
		if _, err := t.guard.allowed(req.Context(), address(req.URL)); is[*permanentError](err) {
			return nil, err
		}
		req = req.WithContext(context.WithValue(req.Context(), toProxy{}, true))
	}
	return t.Transport.RoundTrip(req)
}

// dial connects to the addresses that the guard checked, not to the name, as a
// second DNS lookup could give a different answer.
func (t *transport) dial(ctx context.Context, _, address string) (net.Conn, error) {
	if ctx.Value(toProxy{}) != nil {
		return t.network.dial(ctx, address)
	}
	targets, err := t.guard.allowed(ctx, address)
	if err != nil {
		return nil, err
	}
	err = errors.New("the host has no address")
	for _, target := range targets {
		var conn net.Conn
		if conn, err = t.network.dial(ctx, target); err == nil {
			return conn, nil
		}
	}
	return nil, err
}
