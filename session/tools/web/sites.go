package web

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"codeberg.org/readeck/go-readability/v2/render"
	"github.com/andybalholm/cascadia"
	"github.com/go-shiori/dom"
	"golang.org/x/net/html"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/session/tools"
)

// A layout is how a search site writes its results page.
type layout struct {
	maxBytes              int64
	result, link, snippet cascadia.Selector
	// target is where a result's link leads in the end.
	target func(link *html.Node) string
}

var so360 = sync.OnceValue(func() layout {
	return layout{
		maxBytes: 4 << 20,
		result:   cascadia.MustCompile("li.res-list"),
		link:     cascadia.MustCompile("h3.res-title a"),
		snippet:  cascadia.MustCompile(".res-desc, .res-list-summary"),
		target: func(link *html.Node) string {
			return cmp.Or(dom.GetAttribute(link, "data-mdurl"), dom.GetAttribute(link, "href"))
		},
	}
})

var bing = sync.OnceValue(func() layout {
	return layout{
		maxBytes: 2 << 20,
		result:   cascadia.MustCompile("li.b_algo"),
		link:     cascadia.MustCompile("h2 a[href]"),
		snippet:  cascadia.MustCompile(".b_caption p, p[class*=b_lineclamp]"),
		target:   func(link *html.Node) string { return unwrapBing(dom.GetAttribute(link, "href")) },
	}
})

var (
	emptySigns = pattern(`未找到相关|没有找到|没有与此相关的结果|(?i:there are no results)`)
	blockSigns = pattern(`(?i)captcha|antispider|solve the challenge|人机验证|验证码|访问异常|请解决以下难题`)
	// datedSnippet matches both sites' way to begin one: "2025年9月29日 - " or "Jul 5, 2026 · ".
	datedSnippet = pattern(`^(\d{4}年\d\d?月\d\d?日|[A-Z][a-z]{2} \d\d?, \d{4}) [-·] (.*)`)
)

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// unwrapBing takes the address out of a link that counts clicks, where it is "a1" and base64.
func unwrapBing(link string) string {
	address, err := url.Parse(link)
	if err != nil || address.Path != "/ck/a" {
		return link
	}
	target, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(strings.TrimPrefix(address.Query().Get("u"), "a1"), "="))
	if err != nil {
		return ""
	}
	return string(target)
}

func (s searcher) askSite(ctx context.Context, site layout, query string) (findings, error) {
	page, err := s.resultsPage(ctx, query, site.maxBytes)
	if err != nil {
		return findings{}, err
	}
	document, err := html.Parse(strings.NewReader(page))
	if err != nil {
		return findings{}, err
	}
	if sources := site.sources(document); len(sources) > 0 {
		return findings{sources: sources}, nil
	}
	// Scripts mention captchas on any page, so they count only where there is little else.
	const little = 200
	text := textOf(document)
	switch {
	case strings.TrimSpace(page) == "":
		return findings{}, passing("search_results_missing", s.host()+" sent an empty page.")
	case emptySigns().MatchString(text):
		return findings{}, s.nothingFound()
	case blockSigns().MatchString(strings.ReplaceAll(text, query, "")), len(text) < little && blockSigns().MatchString(page):
		return findings{}, s.blocked()
	}
	return findings{}, tools.Errorf("search_layout_changed",
		"%s sent a page with no results that can be read; its layout may have changed. %s chooses another provider.", s.host(), config.SearchProvider.Name)
}

func (s searcher) resultsPage(ctx context.Context, query string, maxBytes int64) (string, error) {
	address := s.endpoint()
	parameters := address.Query()
	parameters.Set("q", query)
	address.RawQuery = parameters.Encode()
	client := http.Client{Transport: s.network.Client().Transport, CheckRedirect: s.checkRedirect}
	response, err := client.Do(newRequest(ctx, address, "text/html"))
	if err != nil {
		return "", errors.Unwrap(err) // without the address, which holds the query
	}
	defer response.Body.Close()
	if slices.Contains([]int{http.StatusForbidden, http.StatusTooManyRequests}, response.StatusCode) {
		return "", s.blocked()
	}
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("HTTP %d", response.StatusCode)
	}
	page, err := readText(response, maxBytes)
	if errors.Is(err, errTooLarge) {
		return "", tools.Errorf("search_response_too_large", "%s sent a page of over %d MiB.", s.host(), maxBytes>>20)
	}
	return page, err
}

// checkRedirect keeps the query within the site: in China, www.bing.com sends everyone on to cn.bing.com.
func (s searcher) checkRedirect(next *http.Request, past []*http.Request) error {
	to, from := next.URL, past[0].URL
	switch {
	case blockSigns().MatchString(to.Host + to.Path):
		return s.blocked()
	case len(past) > maxRedirects || to.Scheme != from.Scheme || !strings.HasSuffix("."+to.Host, "."+strings.TrimPrefix(from.Host, "www.")):
		return fmt.Errorf("it redirects to %s", to.Host)
	}
	return nil
}

func (s searcher) blocked() error {
	return tools.Errorf("search_challenge", "%s is blocking automated searches from here. Try later, or choose another provider with %s.",
		s.host(), config.SearchProvider.Name)
}

func (l layout) sources(document *html.Node) (sources []api.Citation) {
	for _, result := range l.result.MatchAll(document) {
		link := l.link.MatchFirst(result)
		if link == nil || !hasWebScheme(l.target(link)) {
			continue
		}
		source := api.Citation{Title: textOf(link), URL: l.target(link), Snippet: textOf(l.snippet.MatchFirst(result))}
		if parts := datedSnippet().FindStringSubmatch(source.Snippet); parts != nil {
			source.PublishedAt, source.Snippet = parts[1], parts[2]
		}
		sources = append(sources, source)
	}
	return sources
}

func textOf(node *html.Node) string {
	if node == nil {
		return ""
	}
	return plain.Line(render.InnerText(node))
}
