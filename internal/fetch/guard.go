package fetch

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
)

// guard keeps a public server from steering requests, by link or redirect, to
// addresses that only the user's machine can reach.
type guard struct {
	off    bool
	lookup func(ctx context.Context, host string) ([]netip.Addr, error)
	starts map[string]bool // as host:port

	mu sync.Mutex
	// private says whether each start first resolved to private addresses only.
	// The first answer is kept, so that DNS cannot change it during a run.
	private map[string]bool
}

func newGuard(config Config, lookup func(context.Context, string) ([]netip.Addr, error)) *guard {
	g := &guard{off: config.AllowPrivate, lookup: lookup, starts: map[string]bool{}, private: map[string]bool{}}
	for _, start := range config.Starts {
		g.starts[address(start)] = true
	}
	return g
}

// allowed resolves hostPort to the addresses that may be dialled.
func (g *guard) allowed(ctx context.Context, hostPort string) ([]string, error) {
	hostPort = strings.ToLower(hostPort)
	addrs, port, err := g.resolve(ctx, hostPort)
	if err != nil {
		return nil, err
	}
	if !g.off && slices.ContainsFunc(addrs, isPrivate) && !g.isPrivateStart(hostPort) && !g.allStartsPrivate(ctx) {
		if addrs = slices.DeleteFunc(addrs, isPrivate); len(addrs) == 0 {
			return nil, &permanentError{fmt.Errorf("refused: a link or redirect led to the private address of %s; "+
				"pass --allow-private if you trust it", (&url.URL{Host: hostPort}).Hostname())}
		}
	}
	// IPv4 first: a route to IPv6 that drops packets would cost a timeout per connection.
	slices.SortStableFunc(addrs, func(a, b netip.Addr) int { return a.Unmap().BitLen() - b.Unmap().BitLen() })
	targets := make([]string, len(addrs))
	for i, addr := range addrs {
		targets[i] = net.JoinHostPort(addr.Unmap().String(), port)
	}
	return targets, nil
}

func (g *guard) resolve(ctx context.Context, hostPort string) (addrs []netip.Addr, port string, err error) {
	host, port, err := net.SplitHostPort(hostPort)
	if err != nil {
		return nil, "", err
	}
	if addrs, err = g.lookup(ctx, host); err != nil {
		return nil, "", err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if _, known := g.private[hostPort]; g.starts[hostPort] && !known {
		g.private[hostPort] = !slices.ContainsFunc(addrs, func(addr netip.Addr) bool { return !isPrivate(addr) })
	}
	return addrs, port, nil
}

func (g *guard) isPrivateStart(hostPort string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.private[hostPort]
}

func (g *guard) allStartsPrivate(ctx context.Context) bool {
	for start := range g.starts {
		if !g.isPrivateStart(start) {
			if _, _, err := g.resolve(ctx, start); err != nil || !g.isPrivateStart(start) {
				return false
			}
		}
	}
	return len(g.starts) > 0
}

var (
	nat64    = netip.MustParsePrefix("64:ff9b::/96")
	reserved = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),     // "this host"
		netip.MustParsePrefix("100.64.0.0/10"), // carrier and cloud networks
		netip.MustParsePrefix("192.0.0.0/24"),
		netip.MustParsePrefix("198.18.0.0/15"),
		netip.MustParsePrefix("fec0::/10"),
	}
)

func isPrivate(addr netip.Addr) bool {
	addr = addr.Unmap().WithZone("")
	if nat64.Contains(addr) {
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	return !addr.IsGlobalUnicast() || addr.IsPrivate() ||
		slices.ContainsFunc(reserved, func(prefix netip.Prefix) bool { return prefix.Contains(addr) })
}
