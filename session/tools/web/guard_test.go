package web

import (
	"context"
	"encoding/binary"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"qwenaudio/config"
	"qwenaudio/internal/transport"
	"qwenaudio/session/tools"
)

// answering is a name server that gives every name the same addresses.
func answering(addresses ...string) func(context.Context, string, string) ([]netip.Addr, error) {
	return func(context.Context, string, string) (ips []netip.Addr, _ error) {
		for _, address := range addresses {
			ips = append(ips, netip.MustParseAddr(address))
		}
		return ips, nil
	}
}

// Judging opens no socket.
func TestOnlyPublicAddressesPass(t *testing.T) {
	passes := func(addresses ...string) bool {
		_, err := guard{allows: config.Values{}.FetchAllows, lookUp: answering(addresses...)}.judge(t.Context(), "site.test:443")
		return err == nil
	}
	for address := range strings.FieldsSeq(`
		0.0.0.0 10.0.0.1 100.64.0.1 100.100.100.200 127.0.0.1 127.255.0.3 168.63.129.16 169.254.169.254 172.16.0.1 172.31.255.255
		192.0.0.8 192.0.2.1 192.88.99.1 192.168.1.1 198.18.0.1 198.19.255.255 198.51.100.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255
		:: ::1 ::127.0.0.1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 100::1 2001::1 2001:db8::1
		2002:7f00:1::1 3fff::1 5f00::1 fc00::1 fd00:ec2::254 fe80::1 fe80::1%eth0 fec0::1 ff02::1`) {
		if passes(address) || passes("1.2.3.4", address) {
			t.Errorf("%s passed", address)
		}
	}
	for address := range strings.FieldsSeq(`1.2.3.4 100.128.0.1 172.32.0.1 198.20.0.1 223.255.255.1 ::ffff:1.2.3.4 2001:200::1 2400::1 2a00::1`) {
		if !passes(address) {
			t.Errorf("%s was refused", address)
		}
	}
}

// reaching is fetch_url, allowed to read one server. Every name leads to loopback.
func reaching(server *httptest.Server, network transport.Network) fetcher {
	allowed := config.Values{config.FetchAllow.Name: server.Listener.Addr().String()}
	return fetcher{guard{network, allowed.FetchAllows, answering("127.0.0.1")}, maxTextBytes}
}

// named is a server's address by a name, since net/http sends nothing for 127.0.0.1 to a proxy.
func named(server *httptest.Server) string {
	return strings.Replace(server.URL, "127.0.0.1", "site.test", 1)
}

func TestThisMachineIsRefusedByDefault(t *testing.T) {
	fetch, private := Tools(config.Values{}).Find("fetch_url"), untouched(t).URL
	for _, host := range []string{"127.0.0.1", "localhost", "[::ffff:127.0.0.1]"} {
		got := do(t, fetch, callWith("url", strings.Replace(private, "127.0.0.1", host, 1)))
		if got.wantFailure(t, "private_network_forbidden", config.FetchAllow.Name); got.Retryable {
			t.Error("the model is told to try again")
		}
	}
}

func TestEveryWayOutIsGuardedAtEachRedirect(t *testing.T) {
	private := untouched(t)
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/away" {
			redirect(named(private))(w, r)
		} else {
			send("text/plain", r.Host+r.Header.Get("Proxy-Authorization"))(w, r)
		}
	})
	plainProxy, secureProxy := httptest.NewServer(tunnelTo(t, site)), httptest.NewTLSServer(tunnelTo(t, site))
	defer plainProxy.Close()
	defer secureProxy.Close()
	for name, network := range map[string]transport.Network{
		"direct":   {},
		"http":     {HTTPProxy: withPassword(plainProxy)},
		"https":    {HTTPProxy: withPassword(secureProxy), CAFile: certificateOf(t, secureProxy)},
		"socks":    {HTTPProxy: socksTo(t, site)},
		"no proxy": {HTTPProxy: untouched(t).URL, NoProxy: "site.test"},
	} {
		t.Run(name, func(t *testing.T) {
			fetch := reaching(site, network).tool()
			if got := do(t, fetch, callWith("url", named(site))); "http://"+got.Content != named(site) {
				t.Errorf("got %+v", got)
			}
			for _, address := range []string{named(private), private.URL, named(site) + "/away"} {
				do(t, fetch, callWith("url", address)).wantFailure(t, "private_network_forbidden", "")
			}
		})
	}
	fetch := reaching(site, transport.Network{HTTPProxy: plainProxy.URL}).tool()
	do(t, fetch, callWith("url", named(site))).wantFailure(t, "fetch_failed", "the proxy failed: HTTP 407")
}

func TestANameIsLookedUpOnceForAConnection(t *testing.T) {
	site := serve(t, send("text/plain", "hello"))
	fetch := reaching(site, transport.Network{})
	var asked atomic.Int32
	fetch.guard.lookUp = func(ctx context.Context, network, host string) ([]netip.Addr, error) {
		if asked.Add(1) > 1 {
			return nil, errors.New("no such host")
		}
		return answering("127.0.0.1")(ctx, network, host)
	}
	if got := do(t, fetch.tool(), callWith("url", named(site))); got.Content != "hello" {
		t.Errorf("got %+v", got)
	}
	do(t, fetch.tool(), callWith("url", named(site))).wantFailure(t, "fetch_failed", "no such host")
}

func TestACertificateIsCheckedAgainstTheNameThroughATunnel(t *testing.T) {
	site := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { send("text/plain", r.Proto)(w, r) }))
	site.EnableHTTP2 = true
	site.StartTLS()
	defer site.Close()
	fetch := reaching(site, transport.Network{HTTPSProxy: withPassword(serve(t, tunnelTo(t, site))), CAFile: certificateOf(t, site)}).tool()
	if got := do(t, fetch, callWith("url", site.URL)); got.Content != "HTTP/2.0" || got.Notice != tools.Untrusted {
		t.Errorf("got %+v", got)
	}
	do(t, fetch, callWith("url", named(site))).wantFailure(t, "fetch_failed", "not site.test")
}

func certificateOf(t *testing.T, server *httptest.Server) string {
	path := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func withPassword(proxy *httptest.Server) string {
	return strings.Replace(proxy.URL, "//", "//me:pass@", 1)
}

// tunnelTo is an HTTP proxy that must be asked for one server, by its IP address.
func tunnelTo(t *testing.T, site *httptest.Server) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic bWU6cGFzcw==" {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		client, _, _ := http.NewResponseController(w).Hijack()
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		relay(t, client, r.Host, site)
	}
}

// socksTo is the same in SOCKS 5, for one connection after another.
func socksTo(t *testing.T, site *httptest.Server) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			var request [10]byte
			_, _ = io.ReadFull(client, request[:3])
			_, _ = client.Write([]byte{5, 0})
			_, _ = io.ReadFull(client, request[:])
			_, _ = client.Write([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0})
			relay(t, client, netip.AddrPortFrom(netip.AddrFrom4([4]byte(request[4:8])), binary.BigEndian.Uint16(request[8:])).String(), site)
		}
	}()
	return "socks5://" + listener.Addr().String()
}

func relay(t *testing.T, client net.Conn, asked string, site *httptest.Server) {
	defer client.Close()
	server, err := net.Dial("tcp", site.Listener.Addr().String())
	if err != nil || asked != site.Listener.Addr().String() {
		t.Errorf("the proxy was asked for %s: %v", asked, err)
		return
	}
	defer server.Close()
	go func() { _, _ = io.Copy(client, server) }()
	_, _ = io.Copy(server, client)
}
