package web

import (
	"cmp"
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/session/tools"
)

// maxAddress is the longest that can be cited.
const maxAddress = 2048

var (
	fullAddress = pattern(`(?i)https?://[!#-;=?-\[\]-_a-~\pL\pN]+`)
	// casualAddress needs no scheme, and ends where Chinese goes on without a space.
	casualAddress = pattern(`(?i)(?:https?://|[a-z0-9-]+\.)[!#-;=?-\[\]-_a-~]+`)
	anyScheme     = pattern(`(?i)^[a-z][a-z0-9+-]*:(?:\D|$)`)
	notASCII      = pattern(`[^!-~]+`)
)

func hasWebScheme(link string) bool {
	scheme, _, _ := strings.Cut(strings.ToLower(link), "://")
	return scheme == "http" || scheme == "https"
}

// parseAddress reads an address that may be fetched. One with no scheme is HTTPS.
func parseAddress(link string) (*url.URL, error) {
	if link = strings.TrimSpace(link); link == "" {
		return nil, tools.Errorf("missing_url", "There is no address to read.")
	}
	if !anyScheme().MatchString(link) {
		link = "https://" + link
	}
	address, err := url.Parse(link)
	if err != nil || plain.Text(link) != link {
		return nil, tools.Errorf("invalid_url", "That is not a web address.")
	}
	return asSent(address)
}

// asSent spells an address as its server will get it, so that two which are equal tell it the same.
func asSent(address *url.URL) (*url.URL, error) {
	switch {
	case address.Scheme != "http" && address.Scheme != "https":
		return nil, tools.Errorf("unsupported_protocol", "Only http and https addresses can be read.")
	case address.User != nil:
		return nil, tools.Errorf("url_credentials_forbidden", "An address with a user name or password is not read.")
	case address.Hostname() == "":
		return nil, tools.Errorf("invalid_url", "The address names no host.")
	}
	return &url.URL{
		Scheme: address.Scheme, Host: strings.ToLower(address.Host), Path: cmp.Or(address.Path, "/"), RawPath: address.RawPath,
		RawQuery: notASCII().ReplaceAllStringFunc(address.RawQuery, url.PathEscape),
	}, nil
}

// addressesIn finds addresses in prose, without the punctuation that follows them.
func addressesIn(prose string, shape *regexp.Regexp) []string {
	found := shape.FindAllString(prose, -1)
	for i, address := range found {
		found[i] = strings.TrimRight(address, ".,;:!?'*]")
		if !strings.Contains(address, "(") {
			found[i] = strings.TrimRight(address, ".,;:!?'*])")
		}
	}
	return found
}

// vouchedFor reports an address that a tool returned or the user gave, lately. It must be
// the whole of one: any part that the model chose, even a parameter, could carry data.
func vouchedFor(address *url.URL, call tools.Call) bool {
	among := func(links []string) bool {
		return slices.ContainsFunc(links, func(link string) bool { return leadsTo(link, address) })
	}
	said := func(words string) bool {
		return among(addressesIn(words, fullAddress())) || among(addressesIn(words, casualAddress()))
	}
	return listed(address, call.Sources.All()) ||
		slices.ContainsFunc(call.Recent, func(m api.Message) bool { return listed(address, m.Citations) || m.Role == api.User && said(m.Content) }) ||
		slices.ContainsFunc(call.Files, func(f tools.File) bool { return hasWebScheme(f.Path) && leadsTo(f.Path, address) }) ||
		said(call.Words(context.Background()))
}

func listed(address *url.URL, sources []api.Citation) bool {
	return slices.ContainsFunc(sources, func(source api.Citation) bool { return leadsTo(source.URL, address) })
}

func leadsTo(link string, address *url.URL) bool {
	parsed, err := parseAddress(link)
	return err == nil && parsed.String() == address.String()
}
