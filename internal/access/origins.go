package access

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"qwenaudio/internal/transport"
)

// Origins are those that the user has listed. Checking them keeps web pages out, even one whose name is made to lead here.
type Origins []*url.URL

// ParseOrigins reads a list with commas. An entry counts only if it is https, or http on loopback.
func ParseOrigins(list string) (origins Origins, ignored []string) {
	for entry := range strings.SplitSeq(list, ",") {
		entry = strings.TrimSpace(entry)
		if origin, err := ParseOrigin(entry); err == nil && Confidential(origin) {
			origins = append(origins, origin)
		} else if entry != "" {
			ignored = append(ignored, entry)
		}
	}
	return origins, ignored
}

// Confidential reports whether what is sent to an origin is hidden from the network.
func Confidential(origin *url.URL) bool {
	return origin.Scheme == "https" || transport.IsLoopback(origin.Hostname())
}

// Lists reports whether origin is one of them.
func (o Origins) Lists(origin *url.URL) bool {
	return slices.ContainsFunc(o, func(listed *url.URL) bool { return *listed == *origin })
}

// Allow reports whether a request names this gateway, and comes from no page but one at that same name.
func (o Origins) Allow(r *http.Request) bool {
	isHost := func(origin *url.URL) bool {
		host, err := ParseOrigin(origin.Scheme + "://" + r.Host)
		return err == nil && *host == *origin
	}
	switch given := r.Header.Values("Origin"); len(given) {
	case 0:
		// A browser sends no Origin for an image or a script, but does say that it is another site's.
		return r.Header.Get("Sec-Fetch-Site") != "cross-site" && (namesLoopback(r) || namesOwnAddress(r) || slices.ContainsFunc(o, isHost))
	case 1:
		origin, err := ParseOrigin(given[0]) // which "null" is not
		return err == nil && isHost(origin) && (namesLoopback(r) || o.Lists(origin))
	}
	return false
}

func hostName(r *http.Request) string { return strings.ToLower((&url.URL{Host: r.Host}).Hostname()) }

func namesLoopback(r *http.Request) bool { return transport.IsLoopback(hostName(r)) }

// namesOwnAddress reports a Host that is the very address that was dialled, as a probe or a proxy on another machine sends.
func namesOwnAddress(r *http.Request) bool {
	own, isTCP := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	named, err := netip.ParseAddr(hostName(r))
	return isTCP && err == nil && named == own.AddrPort().Addr().Unmap()
}

// IsLocal reports a request from this machine that shows no sign of having been passed on.
func IsLocal(r *http.Request) bool {
	for name := range r.Header {
		if name == "Forwarded" || name == "Via" || name == "X-Real-Ip" || strings.HasPrefix(name, "X-Forwarded-") {
			return false
		}
	}
	peer, err := netip.ParseAddrPort(r.RemoteAddr)
	return err == nil && peer.Addr().IsLoopback() && namesLoopback(r)
}

// Source is the address that a request's failures count against. A proxy on this machine puts its caller's
// last in X-Forwarded-For, after any that the caller made up. One IPv6 caller has a whole /64.
func Source(r *http.Request) string {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	source := peer.Addr()
	chain := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
	if caller, err := netip.ParseAddr(strings.TrimSpace(chain[strings.LastIndex(chain, ",")+1:])); err == nil && source.IsLoopback() {
		source = caller
	}
	if source = source.Unmap(); source.Is6() {
		return netip.PrefixFrom(source, 64).Masked().String()
	}
	return source.String()
}
