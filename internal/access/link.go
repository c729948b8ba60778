// Package access decides who may use the gateway's TCP port: device keys, the links that carry them, origins and rates.
package access

import (
	"errors"
	"net/url"
	"strings"
)

// A Link pairs a device. It is written as the gateway's URL with the key in the fragment, which no browser or proxy sends on.
type Link struct {
	// URL is the gateway's origin, such as https://desk.example.org, and any path under which a proxy serves it.
	URL string
	Key string
}

func (l Link) String() string { return l.URL + "/#" + url.Values{"key": {l.Key}}.Encode() }

// ParseLink reads what Link.String wrote. Its errors never quote the key.
func ParseLink(text string) (Link, error) {
	address, fragment, _ := strings.Cut(strings.TrimSpace(text), "#")
	address, err := ParseAddress(address)
	if err != nil {
		return Link{}, errors.New("that is not a pairing link: it must start with http:// or https://")
	}
	values, _ := url.ParseQuery(fragment)
	key := values.Get("key")
	if key == "" || strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return Link{}, errors.New("the link holds no key: give all that `qwenaudio gateway pair` printed, in quotes")
	}
	return Link{URL: address, Key: key}, nil
}

// ParseAddress gives a gateway's URL in one spelling: its origin, and any path prefix with no slash at the end.
// Its error continues the sentence "The URL …".
func ParseAddress(text string) (string, error) {
	parsed, err := url.Parse(text)
	if err != nil {
		parsed = new(url.URL)
	}
	origin, err := ParseOrigin((&url.URL{Scheme: parsed.Scheme, Host: parsed.Host}).String())
	switch {
	case err != nil:
		return "", errors.New("must start with http:// or https://")
	case parsed.User != nil || parsed.Fragment != "":
		return "", errors.New("must hold no password or key: a pairing link is for `qwenaudio connect`")
	}
	return origin.String() + strings.TrimRight(parsed.EscapedPath(), "/"), nil
}

// ParseOrigin reads a scheme, host and port, and gives them as a browser would write them.
func ParseOrigin(text string) (*url.URL, error) {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" ||
		parsed.User != nil || strings.Trim(parsed.Path, "/") != "" || parsed.RawQuery != "" || parsed.Fragment != "" {
		return nil, errors.New("must be an origin such as https://desk.example.org, with no path")
	}
	usualPort := ":80"
	if parsed.Scheme == "https" {
		usualPort = ":443"
	}
	return &url.URL{Scheme: parsed.Scheme, Host: strings.TrimSuffix(strings.ToLower(parsed.Host), usualPort)}, nil
}
