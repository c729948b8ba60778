// Package web is the voice's two ways to the web: web_search and fetch_url.
package web

import (
	"errors"
	"net"
	"strings"
	"time"
	"unicode/utf8"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/session/tools"
)

const (
	// requestTimeout is for a search, and for each request of a fetch.
	requestTimeout = 8 * time.Second
	maxRedirects   = 3
	// maxTextBytes leaves room under a result's cap for its titles and addresses.
	maxTextBytes = 48 << 10
	userAgent    = "qwenaudio/" + api.Version
)

// Tools is fetch_url, after web_search if the settings name somewhere to search.
func Tools(settings config.Values) tools.Set {
	room := maxTextBytes
	if settings.Provider() == config.Local {
		// At three bytes or more a token, two results leave a third of what the model can read.
		room = min(room, settings.Int(config.LLMContext))
	}
	var set tools.Set
	if search := settings.Search(); search.URL != "" {
		set = append(set, searcher{search, settings.Network(), room}.tool())
	}
	return append(set, fetcher{guard{settings.Network(), settings.FetchAllows, net.DefaultResolver.LookupNetIP}, room}.tool())
}

// A mark tells the model how to refer to a source: as [Number].
type mark struct {
	CitationID string `json:"citation_id"`
	Number     int    `json:"number"`
}

// fit cuts text that has been through plain.Text so that, as JSON, it takes about room bytes at most.
func fit(text string, room int) string {
	for at, r := range text {
		switch r {
		case '"', '\\', '\n', '\t':
			room -= 2
		case '\u2028', '\u2029':
			room -= 6
		default:
			room -= utf8.RuneLen(r)
		}
		if room < 0 {
			return text[:at] + "…"
		}
	}
	return text
}

// passing is a failure that may not happen again.
func passing(code, message string) error {
	return &tools.Error{Code: code, Message: message, Retryable: true}
}

// reason tames a message that a server may have had a say in.
func reason(message string) string {
	return strings.TrimSuffix(plain.Clip(plain.Line(message), 200), ".")
}

func isWorded(err error) bool {
	_, worded := errors.AsType[*tools.Error](err)
	return worded
}
