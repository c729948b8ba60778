package web

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"qwenaudio/config"
	"qwenaudio/internal/transport"
	"qwenaudio/session/tools"
)

var notPublic = sync.OnceValue(func() (networks []netip.Prefix) {
	for network := range strings.FieldsSeq(`
		0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 168.63.129.16/32 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24
		192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3
		::/3 4000::/2 8000::/1 2001::/23 2001:db8::/32 2002::/16 3fff::/20`) {
		networks = append(networks, netip.MustParsePrefix(network))
	}
	return networks
})

// isPublic takes only 2000::/3 of IPv6, which leaves out NAT64, and not its Teredo or 6to4: each can wrap a private IPv4 address.
func isPublic(ip netip.Addr) bool {
	return ip.IsValid() && ip.Zone() == "" && !slices.ContainsFunc(notPublic(), func(n netip.Prefix) bool { return n.Contains(ip) })
}

// A guard makes requests that reach only public addresses, and those that the user allows.
type guard struct {
	network transport.Network
	allows  func(netip.AddrPort) bool
	lookUp  func(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// send makes one request, on a connection of its own.
func (g guard) send(request *http.Request) (*http.Response, error) {
	once := g.network.Client().Transport.(*http.Transport).Clone()
	proxy, err := once.Proxy(request)
	if err != nil {
		return nil, err
	}
	once.Proxy, once.DisableKeepAlives, once.MaxResponseHeaderBytes = nil, true, 256<<10
	// The dialler's own context would outlive the request.
	once.DialContext = func(_ context.Context, _, hostPort string) (net.Conn, error) {
		return g.dial(request.Context(), hostPort, route{proxy, once.TLSClientConfig})
	}
	return once.RoundTrip(request)
}

// dial connects to the very address that was judged, so a name cannot be pointed elsewhere in between.
func (g guard) dial(ctx context.Context, hostPort string, via route) (connection net.Conn, err error) {
	destinations, err := g.judge(ctx, hostPort)
	for i, to := range destinations {
		patience := requestTimeout
		if i < len(destinations)-1 {
			patience /= 3
		}
		attempt, cancel := context.WithTimeout(ctx, patience)
		connection, err = via.dial(attempt, to.String())
		if cancel(); err == nil {
			break
		}
	}
	return connection, err
}

// judge returns where a host is, IPv4 first, or refuses it if any of that is not public.
func (g guard) judge(ctx context.Context, hostPort string) (destinations []netip.AddrPort, err error) {
	named := url.URL{Host: hostPort}
	port, err := strconv.ParseUint(named.Port(), 10, 16)
	if err != nil {
		return nil, tools.Errorf("invalid_url", "The address has no valid port.")
	}
	ips, err := g.lookUp(ctx, "ip", named.Hostname())
	for _, ip := range ips {
		to := netip.AddrPortFrom(ip.Unmap(), uint16(port))
		if !isPublic(to.Addr()) && !g.allows(to) {
			return nil, tools.Errorf("private_network_forbidden",
				"%s is on this machine or a private network, so it is not read. The user can allow it with %s.", reason(named.Hostname()), config.FetchAllow.Name)
		}
		destinations = append(destinations, to)
	}
	slices.SortStableFunc(destinations, func(a, b netip.AddrPort) int { return a.Addr().BitLen() - b.Addr().BitLen() })
	return destinations, err
}
