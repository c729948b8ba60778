package config

import (
	"net/netip"
	"testing"
)

func TestEachSearchProviderGetsOnlyItsOwnCredentials(t *testing.T) {
	const own, bailian = "https://search.test/mcp/", "https://dashscope.aliyuncs.com/api/v1/mcps/WebSearch/mcp"
	for _, test := range []struct {
		provider, url, token, tool string
		want                       Search
	}{
		{want: Search{Provider: "so360", URL: "https://www.so.com/s"}},
		{provider: "bing", url: own, token: "t", want: Search{Provider: "bing", URL: "https://www.bing.com/search?mkt=zh-CN"}},
		{provider: "none", url: own, want: Search{Provider: "none"}},
		{url: own, want: Search{"mcp", own, "", "web_search"}},
		{provider: "mcp", url: own, token: "t", tool: "find", want: Search{"mcp", own, "t", "find"}},
		{provider: "bailian", url: own, want: Search{"bailian", bailian, "sk-key", "bailian_web_search"}},
		{provider: "bailian", token: "t", tool: "find", want: Search{"bailian", bailian, "t", "find"}},
	} {
		settings := Values{DashScopeKey.Name: "sk-key", SearchProvider.Name: test.provider, SearchMCPToken.Name: test.token, SearchMCPTool.Name: test.tool}
		if test.url != "" {
			settings[SearchMCPURL.Name], _ = SearchMCPURL.kind(test.url, "")
		}
		if got := settings.Search(); got != test.want {
			t.Errorf("got %+v, want %+v", got, test.want)
		}
	}
}

func TestFetchAllowsOnlyWhatItLists(t *testing.T) {
	list, err := FetchAllow.kind("10.1.2.3:8080, 198.18.0.0/15,FD00::1", "")
	if err != nil {
		t.Fatal(err)
	}
	for to, want := range map[string]bool{"10.1.2.3:8080": true, "10.1.2.3:80": false, "198.19.0.1:443": true, "[fd00::1]:80": true, "[fd00::2]:80": false} {
		if got := (Values{FetchAllow.Name: list}).FetchAllows(netip.MustParseAddrPort(to)); got != want {
			t.Errorf("%s: %v", to, got)
		}
	}
	if _, err := FetchAllow.kind("wiki.test", ""); err == nil {
		t.Error("a name was taken")
	}
}
