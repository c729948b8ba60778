package access

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestALinkReadsBackAndABadOneIsNotQuoted(t *testing.T) {
	link := Link{URL: "https://desk.example.org:8443/voice", Key: "a+b&c#d"}
	if got, err := ParseLink(" " + link.String() + "\r\n"); got != link || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
	for _, bad := range []string{"secret", "https://desk.example.org", "ftp://desk/#key=secret", "https://me@desk/#key=secret", "https://desk/#key=secret%0A"} {
		if _, err := ParseLink(bad); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: %v", bad, err)
		}
	}
}

func TestHostsAndOrigins(t *testing.T) {
	origins, ignored := ParseOrigins(" https://Desk.example.org:443/ ,http://plain.example.org,*,")
	if !slices.Equal(ignored, []string{"http://plain.example.org", "*"}) {
		t.Errorf("ignored %q", ignored)
	}
	for _, test := range []struct {
		host, origin string
		allowed      bool
	}{
		{"127.0.0.1:3101", "", true},
		{"[::1]:3101", "", true},
		{"LOCALHOST", "", true},
		{"desk.example.org", "", true},
		{"192.0.2.7:3101", "", true},
		{"192.0.2.8:3101", "", false},
		{"rebound.example.org:3101", "", false},
		{"localhost.example.org", "", false},
		{"localhost:3101", "http://localhost:3101", true},
		{"localhost:3101", "http://localhost:5173", false},
		{"localhost:3101", "null", false},
		{"localhost:3101", "https://desk.example.org", false},
		{"desk.example.org", "https://desk.example.org", true},
		{"desk.example.org:443", "https://desk.example.org", true},
		{"desk.example.org", "http://desk.example.org", false},
		{"plain.example.org", "http://plain.example.org", false},
		{"192.0.2.7:3101", "http://192.0.2.7:3101", false},
	} {
		ctx := context.WithValue(t.Context(), http.LocalAddrContextKey, &net.TCPAddr{IP: net.ParseIP("192.0.2.7"), Port: 3101})
		r := httptest.NewRequestWithContext(ctx, "GET", "/", nil)
		if r.Host = test.host; test.origin != "" {
			r.Header.Set("Origin", test.origin)
		}
		if origins.Allow(r) != test.allowed {
			t.Errorf("%+v", test)
		}
	}
}

func TestOnlyALoopbackPeerIsLocal(t *testing.T) {
	r := httptest.NewRequest(http.MethodGet, "http://localhost/", nil)
	for peer, local := range map[string]bool{"127.0.0.1:9": true, "[::1]:9": true, "192.0.2.7:9": false} {
		if r.RemoteAddr = peer; IsLocal(r) != local {
			t.Error(peer)
		}
	}
}

func TestOnlyAProxyOnThisMachineNamesTheSource(t *testing.T) {
	for _, test := range []struct{ peer, forwarded, want string }{
		{"127.0.0.1:9", "", "127.0.0.1"},
		{"127.0.0.1:9", "unknown", "127.0.0.1"},
		{"[::1]:9", "192.0.2.1, ::ffff:192.0.2.7", "192.0.2.7"},
		{"127.0.0.1:9", "2001:db8::5%zone", "2001:db8::/64"},
		{"192.0.2.9:9", "192.0.2.7", "192.0.2.9"},
	} {
		r := httptest.NewRequest(http.MethodGet, "http://localhost/", nil)
		r.RemoteAddr, r.Header["X-Forwarded-For"] = test.peer, []string{test.forwarded}
		if got := Source(r); got != test.want {
			t.Errorf("%+v gives %s", test, got)
		}
	}
}

func TestAnAllowanceRefillsAndCallersAreBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rates := NewRates(2, time.Second)
		if !rates.Spend("a") || !rates.Spend("b") || !rates.Spend("a") || rates.Spend("a") {
			t.Error("the allowance is not two each")
		}
		if tried, _ := rates.Try("a", func() bool { return true }); tried {
			t.Error("an attempt was made with nothing left")
		}
		time.Sleep(time.Second)
		if _, ok := rates.Try("a", func() bool { return true }); !ok || !rates.Spend("a") {
			t.Error("it did not refill, or a success was paid for")
		}
		for i := range maxBuckets + 10 {
			rates.Spend(fmt.Sprint(i))
		}
		if len(rates.buckets) > maxBuckets+1 {
			t.Errorf("%d buckets", len(rates.buckets))
		}
	})
}

func TestAFileThatCannotBeReadAdmitsNobodyAndIsKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "devices.json")
	keys := NewKeys(path)
	device, _ := keys.Pair("laptop")
	saved, _ := os.ReadFile(path)
	for content, complaint := range map[string]string{
		"\ufeff" + strings.ReplaceAll(string(saved), "\n", "\r\n"):        "",
		strings.Replace(string(saved), `"version": 1`, `"version": 2`, 1): "newer",
		string(saved[:40]): "damaged",
	} {
		_ = os.WriteFile(path, []byte(content), 0o600)
		_, err := keys.Admit(t.Context(), device.Key, func() {})
		if (err == nil) != (complaint == "") || !strings.Contains(fmt.Sprint(err), complaint) {
			t.Errorf("%q: %v", complaint, err)
		}
		if _, err = keys.Pair("LAPTOP"); err == nil || errors.Is(err, ErrRefused) != (complaint == "") {
			t.Errorf("%q: pairing gave %v", complaint, err)
		}
		if now, _ := os.ReadFile(path); string(now) != content {
			t.Errorf("%q: the file was changed", complaint)
		}
	}
}
