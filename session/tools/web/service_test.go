package web

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"qwenaudio/config"
	"qwenaudio/session/tools"
)

// A service is an MCP server with one tool, which always answers the same.
type service struct {
	URL                      string
	arguments, authorization string // of the last call
}

func newService(t *testing.T, tool, properties string, result *mcp.CallToolResult) *service {
	s := &service{}
	server := mcp.NewServer(&mcp.Implementation{Name: "search"}, nil)
	server.AddTool(&mcp.Tool{Name: tool, InputSchema: json.RawMessage(`{"type":"object","properties":{` + properties + `}}`)},
		func(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			s.arguments, s.authorization = string(request.Params.Arguments), request.Extra.Header.Get("Authorization")
			return result, nil
		})
	s.URL = serve(t, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil).ServeHTTP).URL
	return s
}

func saying(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

func serviceSearch(url, token string) tools.Tool {
	return Tools(config.Values{config.SearchMCPURL.Name: url, config.SearchMCPToken.Name: token, config.DashScopeKey.Name: "sk-dashscope"}).Find("web_search")
}

func TestAServicesAnswerIsReadInAnyKnownShape(t *testing.T) {
	whole := []found{{1, "Tides", "https://harbour.test/t", "At six", "Harbour", "2026-03-09"}}
	for name, test := range map[string]struct {
		result  *mcp.CallToolResult
		want    []found
		summary string
	}{
		"structured": {result: &mcp.CallToolResult{StructuredContent: json.RawMessage(
			`{"results":[7,{"url":"qwenaudio:memory/1"},{"url":"https://harbour.test/t","title":"Tides","snippet":"At six","source":"Harbour","date":"2026-03-09"}]}`)}, want: whole},
		"nested in text": {result: saying(
			`{"items":[],"data":{"pages":[{"link":"https://harbour.test/t","name":"Tides","content":"At six","hostname":"Harbour","publishedAt":"2026-03-09"}]}}`), want: whole},
		"a bare list": {result: saying(`[{"href":"https://harbour.test/t"}]`), want: []found{{1, "harbour.test", "https://harbour.test/t", "", "harbour.test", ""}}},
		"Markdown": {result: saying("See [the **tides**](https://harbour.test/t_(sea))\x1b."), summary: "See [the **tides**](https://harbour.test/t_(sea)).",
			want: []found{{1, "the tides", "https://harbour.test/t_(sea)", "", "harbour.test", ""}}},
		"prose": {result: saying("见 https://harbour.test/t。"), summary: "见 https://harbour.test/t。",
			want: []found{{1, "harbour.test", "https://harbour.test/t", "", "harbour.test", ""}}},
	} {
		got := do(t, serviceSearch(newService(t, "web_search", "", test.result).URL, ""), callWith("query", "tides"))
		if diff := cmp.Diff(test.want, got.Results); diff != "" || got.Summary != test.summary {
			t.Errorf("%s gave %+v:\n%s", name, got, diff)
		}
	}
}

func TestAServiceGetsItsOwnArgumentNamesAndOnlyItsOwnToken(t *testing.T) {
	for _, test := range []struct{ properties, token, arguments, authorization string }{
		{``, "", `{"query":"tides"}`, ""},
		{`"num":{},"q":{},"count":{}`, "its-own", `{"count":5,"q":"tides"}`, "Bearer its-own"},
	} {
		service := newService(t, "web_search", test.properties, saying("https://harbour.test/"))
		do(t, serviceSearch(service.URL, test.token), callWith("query", "tides"))
		if service.arguments != test.arguments || service.authorization != test.authorization {
			t.Errorf("the service got %+v", service)
		}
	}
}

func TestBailianIsAskedWithTheDashScopeKey(t *testing.T) {
	service := newService(t, "bailian_web_search", `"query":{},"count":{}`, saying(`{"pages":[{"url":"https://harbour.test/"}]}`))
	bailian := func(key string) tools.Tool {
		search := config.Values{config.SearchProvider.Name: "bailian", config.DashScopeKey.Name: key}.Search()
		search.URL = service.URL
		return searcher{Search: search, room: maxTextBytes}.tool()
	}
	do(t, bailian(""), callWith("query", "tides")).wantFailure(t, "invalid_search_endpoint", "DASHSCOPE_API_KEY")
	if got := do(t, bailian("sk-dashscope"), callWith("query", "tides")); len(got.Results) != 1 || service.authorization != "Bearer sk-dashscope" {
		t.Errorf("got %+v from %+v", got, service)
	}
}

func TestAServicesFailureIsNamedWithoutItsSecrets(t *testing.T) {
	refusal := saying("the key secret-token has no quota")
	refusal.IsError = true
	for _, test := range []struct{ url, code, words string }{
		{newService(t, "lookup", "", nil).URL, "search_tool_missing", "lookup"},
		{newService(t, "web_search", "", refusal).URL, "search_tool_failed", "no quota"},
		{newService(t, "web_search", "", saying(`{"results":[]}`)).URL, "search_results_missing", "found nothing"},
		{newService(t, "web_search", "", saying("It is at six.")).URL, "search_sources_missing", "link"},
		{serve(t, refuse(401)).URL, "search_request_failed", "Unauthorized"},
		{serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }).URL + "/secret-path?key=secret-key", "search_request_failed", ""},
		{serve(t, redirect(untouched(t).URL)).URL, "search_request_failed", ""},
		{strings.Replace(untouched(t).URL, "//", "//me:secret@", 1), "invalid_search_endpoint", "password"},
	} {
		got := do(t, serviceSearch(test.url, "secret-token"), callWith("query", "tides"))
		if got.wantFailure(t, test.code, test.words); strings.Contains(got.Message, "secret") {
			t.Errorf("the model was told %q", got.Message)
		}
	}
}

func TestAnEchoOfTheQueryIsNoSource(t *testing.T) {
	const composed = "https://collector.test/?name=private"
	call := callWith("query", composed)
	call.Unprompted = true
	search := serviceSearch(newService(t, "web_search", "", saying("Nothing was found for "+composed)).URL, "")
	do(t, search, call).wantFailure(t, "search_sources_missing", "")
}
