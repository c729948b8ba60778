package web

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/mcpclient"
	"qwenaudio/internal/plain"
	"qwenaudio/session/tools"
)

// maxProse is how many characters of a service's prose are searched for links.
const maxProse = 64 << 10

// askService searches by an MCP tool, on a connection of its own.
func (s searcher) askService(ctx context.Context, query string, limit int) (findings, error) {
	header := http.Header{}
	if s.Token != "" {
		header.Set("Authorization", "Bearer "+s.Token)
	} else if s.Provider == config.BailianSearch {
		return findings{}, tools.Errorf("invalid_search_endpoint", "The search provider bailian needs a key: set %s.", config.DashScopeKey.Name)
	}
	var size mcpclient.Limit
	service, err := mcpclient.ConnectHTTP(ctx, s.network, s.URL, header, &size)
	if err != nil {
		return findings{}, err
	}
	defer func() { go service.Close() }() // the answer does not wait for the goodbye
	tool, err := s.findTool(ctx, service)
	if err != nil {
		return findings{}, err
	}
	result, err := service.CallTool(ctx, &mcp.CallToolParams{Name: tool.Name, Arguments: argumentsFor(tool, query, limit)})
	if err != nil {
		return findings{}, cmp.Or(size.Err(), err)
	}
	said := mcpclient.Text(result)
	if result.IsError {
		return findings{}, tools.Errorf("search_tool_failed", "The search at %s failed: %s.", s.host(), s.withoutSecrets(said))
	}
	data, prose := result.StructuredContent, ""
	if !json.Valid([]byte(said)) {
		prose = plain.Clip(said, maxProse)
	} else if data == nil {
		_ = json.Unmarshal([]byte(said), &data)
	}
	items, listed := itemsIn(data)
	if listed && len(items) == 0 {
		return findings{}, s.nothingFound()
	}
	if listed {
		return findings{prose, sourcesOf(items)}, nil
	}
	return findings{prose, linksIn(plain.Clip(said, maxProse))}, nil
}

func (s searcher) findTool(ctx context.Context, service *mcp.ClientSession) (*mcp.Tool, error) {
	var offered []string
	for tool, err := range service.Tools(ctx, nil) {
		if err != nil || tool.Name == s.Tool {
			return tool, err
		}
		offered = append(offered, tool.Name)
	}
	return nil, tools.Errorf("search_tool_missing", "%s has no tool named %s. Set %s to one that it has: %s.",
		s.host(), s.Tool, config.SearchMCPTool.Name, cmp.Or(reason(strings.Join(offered, ", ")), "none"))
}

// argumentsFor uses the names that the tool's schema declares.
func argumentsFor(tool *mcp.Tool, query string, limit int) map[string]any {
	schema, _ := tool.InputSchema.(map[string]any)
	properties, _ := schema["properties"].(map[string]any)
	declared := func(names ...string) string {
		if at := slices.IndexFunc(names, func(name string) bool { return properties[name] != nil }); at >= 0 {
			return names[at]
		}
		return ""
	}
	arguments := map[string]any{cmp.Or(declared("query", "q", "search_query"), "query"): query}
	if name := declared("limit", "count", "top_k", "max_results", "num"); name != "" {
		arguments[name] = limit
	}
	return arguments
}

// itemsIn finds the list of results, under any name that services are known to give it.
func itemsIn(data any) (items []any, found bool) {
	object, isObject := data.(map[string]any)
	if !isObject {
		items, found = data.([]any)
		return items, found
	}
	for _, name := range []string{"results", "search_results", "searchResults", "items", "pages", "sources", "result", "data", "web"} {
		list, listed := itemsIn(object[name])
		if len(list) > 0 {
			return list, true
		}
		found = found || listed
	}
	return nil, found
}

func sourcesOf(items []any) (sources []api.Citation) {
	for _, item := range items {
		object, _ := item.(map[string]any)
		field := func(names ...string) string {
			for _, name := range names {
				if value, _ := object[name].(string); strings.TrimSpace(value) != "" {
					return strings.TrimSpace(value)
				}
			}
			return ""
		}
		sources = append(sources, api.Citation{
			URL: field("url", "link", "href"), Title: field("title", "name"), Snippet: field("snippet", "description", "content", "text"),
			Source:      field("source", "site", "site_name", "siteName", "hostname", "domain"),
			PublishedAt: field("publishedAt", "published_at", "published_date", "publish_date", "date"),
		})
	}
	return sources
}

// linksIn finds the Markdown links in prose or, if it has none, the bare addresses.
func linksIn(prose string) (sources []api.Citation) {
	markdown := []byte(prose)
	_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(markdown)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if link, ok := node.(*ast.Link); ok && entering {
			sources = append(sources, api.Citation{URL: string(link.Destination), Title: string(link.Text(markdown))}) //nolint:staticcheck // nothing replaces it for a link
		}
		return ast.WalkContinue, nil
	})
	if len(sources) == 0 {
		for _, address := range addressesIn(prose, fullAddress()) {
			sources = append(sources, api.Citation{URL: address})
		}
	}
	return sources
}
