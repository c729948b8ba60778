package tools

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
)

const maxSources = 16

// Sources are the links that a turn's tools returned, numbered from 1. They are safe for calls that run side by side.
type Sources struct {
	mu    sync.Mutex
	cited []api.Citation
}

// Cite adds a source, or adds to what is known of it, and returns it cleaned and
// numbered. It refuses a link that is not to be followed, and any past the limit.
func (s *Sources) Cite(source api.Citation) (api.Citation, bool) {
	address, ok := normalised(source.URL)
	if !ok {
		return api.Citation{}, false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	at := slices.IndexFunc(s.cited, func(c api.Citation) bool { return c.URL == address.String() })
	if at < 0 {
		// A page that was read is the one that the answer will rest on.
		if at = len(s.cited); at >= maxSources && !source.Read {
			return api.Citation{}, false
		}
		s.cited = append(s.cited, api.Citation{ID: "source_" + strconv.Itoa(at+1), Number: at + 1, URL: address.String()})
	}
	known, host := &s.cited[at], address.Hostname()
	if known.Title == "" || known.Title == host {
		known.Title = cmp.Or(line(source.Title, 300), host)
	}
	known.Source = cmp.Or(known.Source, line(source.Source, 120), host)
	known.Snippet = cmp.Or(known.Snippet, line(source.Snippet, 1200))
	known.PublishedAt = cmp.Or(known.PublishedAt, line(source.PublishedAt, 80))
	known.Text = cmp.Or(plain.Clip(plain.Text(source.Text), 4000), known.Text)
	known.Read = known.Read || source.Read
	return *known, true
}

// All returns the sources so far.
func (s *Sources) All() []api.Citation {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.cited)
}

func line(text string, limit int) string { return plain.Clip(plain.Line(text), limit) }

// normalised spells one page one way, and in characters that are safe inside a terminal's hyperlink.
func normalised(link string) (*url.URL, bool) {
	address, err := url.Parse(strings.TrimSpace(link))
	if err != nil || address.User != nil || len(link) > 2048 || plain.Text(link) != link {
		return nil, false
	}
	if address.Scheme == "qwenaudio" {
		return address, true
	}
	usualPort := map[string]string{"http": ":80", "https": ":443"}[address.Scheme]
	address.Host = strings.TrimSuffix(strings.ToLower(address.Host), usualPort)
	address.Path, address.Fragment = cmp.Or(address.Path, "/"), ""
	var kept []string
	for pair := range strings.SplitSeq(address.RawQuery, "&") {
		if pair != "" && !strings.HasPrefix(pair, "utm_") {
			kept = append(kept, strings.ReplaceAll(pair, " ", "%20"))
		}
	}
	address.RawQuery, address.ForceQuery = strings.Join(kept, "&"), false
	return address, usualPort != "" && address.Hostname() != "" && plain.Line(address.Host) == address.Host
}
