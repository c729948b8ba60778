// Package websearch is a search site on loopback, in the layout of so360, and
// the pages that it finds. The real sites cannot be reached from tests.
package websearch

import (
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// A Page is one that the site knows.
type Page struct {
	Path           string // such as "/tides"
	Title, Snippet string
	// Text is the article, with a blank line between paragraphs.
	Text string
}

// A Server finds the pages whose title or snippet holds any word of a query.
type Server struct {
	// URL, followed by a page's Path, is that page's address.
	URL string

	pages   []Page
	mu      sync.Mutex
	queries []string
}

// New serves until the test ends.
func New(tb testing.TB, pages ...Page) *Server {
	s := &Server{pages: pages}
	routes := http.NewServeMux()
	routes.HandleFunc("/s", s.search)
	for _, page := range pages {
		routes.Handle(page.Path, page)
	}
	server := httptest.NewServer(routes)
	tb.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Env is the settings by which web_search asks this server, and fetch_url may read its pages.
func (s *Server) Env() []string {
	return []string{
		"QWEN_AUDIO_WEB_SEARCH_PROVIDER=so360", "QWEN_AUDIO_WEB_SEARCH_PAGE_URL=" + s.URL + "/s",
		"QWEN_AUDIO_WEB_FETCH_ALLOW=" + strings.TrimPrefix(s.URL, "http://"),
	}
}

// Queries is what has been searched for so far.
func (s *Server) Queries() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.queries)
}

func (s *Server) search(w http.ResponseWriter, r *http.Request) {
	query := r.FormValue("q")
	s.mu.Lock()
	s.queries = append(s.queries, query)
	s.mu.Unlock()
	var results strings.Builder
	for _, page := range s.pages {
		if page.matches(query) {
			fmt.Fprintf(&results, `<li class="res-list"><h3 class="res-title"><a href="/link?m=1" data-mdurl="%s">%s</a></h3><p class="res-desc">%s</p></li>`,
				html.EscapeString(s.URL+page.Path), html.EscapeString(page.Title), html.EscapeString(page.Snippet))
		}
	}
	if results.Len() == 0 {
		results.WriteString("抱歉，未找到相关搜索结果。")
	}
	fmt.Fprintf(w, `<!DOCTYPE html><title>%s_360搜索</title><ul class="result">%s</ul>`, html.EscapeString(query), &results)
}

func (p Page) matches(query string) bool {
	known := strings.ToLower(p.Title + " " + p.Snippet)
	return slices.ContainsFunc(strings.Fields(strings.ToLower(query)), func(word string) bool { return strings.Contains(known, word) })
}

func (p Page) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	fmt.Fprintf(w, `<!DOCTYPE html><title>%s</title><article><p>%s</p></article>`,
		html.EscapeString(p.Title), strings.ReplaceAll(html.EscapeString(p.Text), "\n\n", "</p><p>"))
}
