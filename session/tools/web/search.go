package web

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/mcpclient"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/transport"
	"qwenaudio/session/tools"
)

const (
	usualResults = 5
	maxResults   = 8
	maxQuery     = 400
)

type searcher struct {
	config.Search
	network transport.Network
	room    int // bytes of text in a result
}

// findings are what a provider returned, unchecked.
type findings struct {
	summary string
	sources []api.Citation
}

type searchResult struct {
	Status  string `json:"status"`
	Query   string `json:"query"`
	Summary string `json:"summary,omitempty"`
	Results []hit  `json:"results"`
	Notice  string `json:"notice"`
}

type hit struct {
	mark
	Title       string `json:"title"`
	URL         string `json:"url"`
	Snippet     string `json:"snippet"`
	Source      string `json:"source"`
	PublishedAt string `json:"published_at,omitempty"`
}

func (s searcher) tool() tools.Tool {
	return tools.Tool{
		Name:        "web_search",
		Description: "Search the web for current or uncertain facts. Mark each claim with its result's number, as [1].",
		Parameters: json.RawMessage(`{"type":"object","properties":{"query":{"type":"string"},` +
			`"limit":{"type":"integer","minimum":1,"maximum":8}},"required":["query"]}`),
		Outside: true,
		Timeout: requestTimeout,
		Run:     s.run,
		Show: func(call tools.Call) (string, string) {
			query, _ := searchArguments(call)
			return query, transport.OtherMachine(s.URL)
		},
	}
}

func searchArguments(call tools.Call) (query string, limit int) {
	arguments := tools.Arguments[struct {
		Query string
		Limit int
	}](call)
	return plain.Clip(plain.Line(arguments.Query), maxQuery), min(cmp.Or(max(arguments.Limit, 0), usualResults), maxResults)
}

func (s searcher) endpoint() *url.URL {
	address, err := url.Parse(s.URL)
	if err != nil {
		return &url.URL{}
	}
	return address
}

func (s searcher) host() string { return s.endpoint().Hostname() }

func (s searcher) run(ctx context.Context, call tools.Call) (any, error) {
	query, limit := searchArguments(call)
	if query == "" {
		return nil, tools.Errorf("missing_query", "There is no query to search for.")
	}
	found, err := s.find(ctx, query, limit)
	if err != nil {
		return nil, s.explain(ctx, err)
	}
	result := searchResult{Status: "ok", Query: query, Summary: fit(plain.Text(found.summary), s.room/6), Notice: tools.Untrusted}
	for _, source := range found.sources {
		if len(result.Results) == limit {
			break
		}
		// An address that is only an echo of the query is the model's own, and must not come back as one that a tool vouches for.
		if !hasWebScheme(source.URL) || call.Unprompted && strings.Contains(strings.ToLower(query), strings.ToLower(source.URL)) {
			continue
		}
		cited, ok := call.Sources.Cite(source)
		if ok && !slices.ContainsFunc(result.Results, func(h hit) bool { return h.Number == cited.Number }) {
			snippet := fit(cmp.Or(plain.Clip(plain.Line(source.Snippet), 1200), cited.Snippet), s.room/2/limit)
			result.Results = append(result.Results, hit{mark{cited.ID, cited.Number}, cited.Title, cited.URL, snippet, cited.Source, cited.PublishedAt})
		}
	}
	if len(result.Results) == 0 {
		return nil, tools.Errorf("search_sources_missing", "%s gave no further link that can be cited. Answer from the sources so far, if any.", s.host())
	}
	return result, nil
}

func (s searcher) find(ctx context.Context, query string, limit int) (findings, error) {
	if err := mcpclient.CheckURL(s.URL); err != nil {
		return findings{}, tools.Errorf("invalid_search_endpoint", "The URL of the search provider %s %v.", s.Provider, err)
	}
	switch s.Provider {
	case config.So360Search:
		return s.askSite(ctx, so360(), query)
	case config.BingSearch:
		return s.askSite(ctx, bing(), query)
	}
	return s.askService(ctx, query, limit)
}

func (s searcher) explain(ctx context.Context, err error) error {
	switch {
	case isWorded(err):
		return err
	case ctx.Err() != nil:
		return passing("search_aborted", s.host()+" did not answer in time.")
	}
	return passing("search_request_failed", fmt.Sprintf("The search at %s failed: %s.", s.host(), s.withoutSecrets(err.Error())))
}

// withoutSecrets words a message that may quote the token, or a URL with a key in it.
func (s searcher) withoutSecrets(message string) string {
	for _, secret := range []string{s.URL, s.endpoint().RawQuery, s.Token} {
		if secret != "" {
			message = strings.ReplaceAll(message, secret, "…")
		}
	}
	return reason(message)
}

func (s searcher) nothingFound() error {
	return tools.Errorf("search_results_missing", "%s found nothing for this query.", s.host())
}
