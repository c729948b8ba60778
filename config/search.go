package config

import (
	"cmp"
	"errors"
	"net/netip"
	"strings"
)

// Values of SearchProvider.
const (
	So360Search   = "so360"
	BingSearch    = "bing"
	BailianSearch = "bailian"
	MCPSearch     = "mcp"
	NoSearch      = "none"
)

// Web search, and reading pages.
var (
	SearchProvider = &Setting{Name: "QWEN_AUDIO_WEB_SEARCH_PROVIDER", kind: oneOf(So360Search, BingSearch, BailianSearch, MCPSearch, NoSearch),
		Help: "`so360`, `bing`, `bailian`, `mcp` or `none`. Unset, it is `mcp` if that has a URL, else `so360`."}
	SearchPageURL = &Setting{Name: "QWEN_AUDIO_WEB_SEARCH_PAGE_URL", kind: address("https", "http"),
		Help: "Replaces the results page of `so360` or `bing`, as in `https://www.bing.com/search?mkt=en-US`."}
	SearchMCPURL = &Setting{Name: "QWEN_AUDIO_WEB_SEARCH_MCP_URL", kind: exactAddress,
		Help: "The Streamable HTTP endpoint of `mcp`. `bailian` ignores it."}
	SearchMCPToken = &Setting{Name: "QWEN_AUDIO_WEB_SEARCH_MCP_TOKEN", Secret: true, kind: token,
		Help: "Its bearer token. Unset, `bailian` uses `DASHSCOPE_API_KEY`; `mcp` never does."}
	SearchMCPTool = &Setting{Name: "QWEN_AUDIO_WEB_SEARCH_MCP_TOOL",
		Help: "The tool to call there. Unset, `web_search`, or for `bailian`, `bailian_web_search`."}
	FetchAllow = &Setting{Name: "QWEN_AUDIO_WEB_FETCH_ALLOW", kind: destinations,
		Help: "Private addresses whose pages may be read all the same, as in `10.1.2.3:8080,198.18.0.0/15`."}
)

var searchSection = Section{"Web search", []*Setting{SearchProvider, SearchPageURL, SearchMCPURL, SearchMCPToken, SearchMCPTool, FetchAllow}}

// A Search is a provider with the endpoint and credentials that are meant for it.
type Search struct {
	Provider, URL string
	// Token and Tool are for an MCP service.
	Token, Tool string
}

// Search is the search provider in effect. Its URL is empty if there is nowhere to search.
func (v Values) Search() Search {
	provider := v.Get(SearchProvider)
	if provider == "" && v.Get(SearchMCPURL) != "" {
		provider = MCPSearch
	}
	switch provider {
	case NoSearch:
		return Search{Provider: provider}
	case MCPSearch:
		return Search{provider, v.Get(SearchMCPURL), v.Get(SearchMCPToken), cmp.Or(v.Get(SearchMCPTool), "web_search")}
	case BailianSearch:
		return Search{provider, "https://dashscope.aliyuncs.com/api/v1/mcps/WebSearch/mcp",
			cmp.Or(v.Get(SearchMCPToken), v.Get(DashScopeKey)), cmp.Or(v.Get(SearchMCPTool), "bailian_web_search")}
	case BingSearch:
		return Search{Provider: provider, URL: cmp.Or(v.Get(SearchPageURL), "https://www.bing.com/search?mkt=zh-CN")}
	}
	return Search{Provider: So360Search, URL: cmp.Or(v.Get(SearchPageURL), "https://www.so.com/s")}
}

// FetchAllows reports whether FetchAllow names a destination.
func (v Values) FetchAllows(to netip.AddrPort) bool {
	for entry := range strings.SplitSeq(v.Get(FetchAllow), ",") {
		if network, err := netip.ParsePrefix(entry); err == nil && network.Contains(to.Addr()) || entry == to.String() {
			return true
		}
	}
	return false
}

// exactAddress keeps a final slash, which some MCP servers require.
func exactAddress(value, base string) (string, error) {
	_, err := address("https", "http")(value, base)
	return value, err
}

// destinations takes a list of networks, addresses, and addresses with a port.
func destinations(value, _ string) (string, error) {
	var entries []string
	for entry := range strings.FieldsSeq(strings.ReplaceAll(value, ",", " ")) {
		if network, err := netip.ParsePrefix(entry); err == nil {
			entries = append(entries, network.String())
		} else if ip, err := netip.ParseAddr(entry); err == nil {
			entries = append(entries, netip.PrefixFrom(ip, ip.BitLen()).String())
		} else if service, err := netip.ParseAddrPort(entry); err == nil {
			entries = append(entries, service.String())
		} else {
			return "", errors.New("must list IP addresses or networks, not names, as in 10.1.2.3:8080,198.18.0.0/15")
		}
	}
	return strings.Join(entries, ","), nil
}
