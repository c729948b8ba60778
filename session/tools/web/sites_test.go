package web

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/websearch"
	"qwenaudio/session/tools"
)

func siteSearch(provider, pageURL string) tools.Tool {
	return Tools(config.Values{config.SearchProvider.Name: provider, config.SearchPageURL.Name: pageURL}).Find("web_search")
}

func searchSaved(t *testing.T, provider, path string, call tools.Call) outcome {
	t.Helper()
	return do(t, siteSearch(provider, serve(t, func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, path) }).URL), call)
}

func TestEachSitesResultsAreRead(t *testing.T) {
	for provider, want := range map[string][]found{
		"so360": {
			{1, "今日潮汐表 &amp; 日出", "https://harbour.test/tides?port=7", "高潮在六点 低潮在十二点", "harbour.test", "2026年3月9日"},
			{2, "月亮[2J与海", "https://www.so.com/link?m=3", "有图的结果", "www.so.com", ""},
		},
		"bing": {
			{1, "Tides today", "https://harbour.test/tides?port=7", "High water is at six.", "harbour.test", "Mar 9, 2026"},
			{2, "The moon and the sea", "https://moon.test/sea", "It pulls.", "moon.test", ""},
		},
	} {
		call := callWith("query", "tides")
		got := searchSaved(t, provider, "testdata/"+provider+".html", call)
		if diff := gocmp.Diff(want, got.Results); diff != "" || got.Notice != tools.Untrusted || len(call.Sources.All()) != len(want) {
			t.Errorf("%s gave %+v and cited %d:\n%s", provider, got, len(call.Sources.All()), diff)
		}
	}
}

func TestExcerptsOfRealPagesAreRead(t *testing.T) {
	dir := testkit.Path("..", "shared", "fixtures", "search")
	if _, err := os.Stat(dir); err != nil {
		t.Skip("the saved pages are not ours to publish")
	}
	for provider, count := range map[string]int{"so360": 3, "bing": 1} {
		got := searchSaved(t, provider, filepath.Join(dir, provider+".html"), callWith("query", "model context protocol"))
		dated := false
		for _, result := range got.Results {
			dated = dated || result.Date != ""
			if !strings.Contains(result.Title, "Model Context Protocol") || !strings.Contains(result.Snippet, "MCP") || result.Source == "www.so.com" {
				t.Errorf("%s gave %+v", provider, result)
			}
		}
		if len(got.Results) != count || !dated {
			t.Errorf("%s gave %+v", provider, got)
		}
	}
}

func TestAPageWithNoResultsIsReportedAsWhatItIs(t *testing.T) {
	page := func(body string) http.HandlerFunc { return send("text/html", body) }
	menu := strings.Repeat("Images Videos Maps ", 20)
	for name, test := range map[string]struct {
		site               http.HandlerFunc
		query, code, words string
	}{
		"a captcha":               {site: page(menu + "<p>请完成人机验证"), code: "search_challenge", words: "blocking"},
		"Bing's challenge":        {site: page(menu + "One last step<p>Please solve the challenge below to continue"), code: "search_challenge"},
		"a script that leaves":    {site: page(`<script>location="/antispider"</script>`), code: "search_challenge"},
		"a redirect to a captcha": {site: redirect(untouched(t).URL + "/captcha"), code: "search_challenge"},
		"too many requests":       {site: refuse(429), code: "search_challenge"},
		"nothing found":           {site: page("抱歉，未找到相关搜索结果。<script>captcha</script>"), code: "search_results_missing", words: "found nothing"},
		"nothing found by Bing":   {site: page(`<li class="b_no">There are no results for <b>x</b>`), code: "search_results_missing", words: "found nothing"},
		"an empty page":           {site: page("\n"), code: "search_results_missing", words: "empty page"},
		"a new layout":            {site: page(menu + `<div class="hit">Tides</div><script>captcha</script>`), code: "search_layout_changed", words: "layout"},
		"a query about captchas":  {site: page(menu + "Results for captcha tools"), query: "captcha tools", code: "search_layout_changed"},
		"a redirect elsewhere":    {site: redirect(untouched(t).URL), code: "search_request_failed", words: "redirects"},
		"a redirect in a circle":  {site: redirect("/again"), code: "search_request_failed", words: "redirects"},
		"a fault":                 {site: refuse(502), code: "search_request_failed", words: "HTTP 502"},
		"a huge page":             {site: page(strings.Repeat(" ", 4<<20+1)), code: "search_response_too_large", words: "MiB"},
		"no query":                {site: page(""), query: " ", code: "missing_query"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, provider := range []string{"so360", "bing"} {
				do(t, siteSearch(provider, serve(t, test.site).URL), callWith("query", cmp.Or(test.query, "tides"))).wantFailure(t, test.code, test.words)
			}
		})
	}
}

func TestAQueryFollowsRedirectsOnlyWithinItsSite(t *testing.T) {
	first := []*http.Request{httptest.NewRequest(http.MethodGet, "https://www.site.test/search", nil)}
	for to, want := range map[string]bool{
		"https://cn.site.test/search?q=captcha": true, "http://cn.site.test/": false, "https://othersite.test/": false,
	} {
		if err := (searcher{}).checkRedirect(httptest.NewRequest(http.MethodGet, to, nil), first); (err == nil) != want {
			t.Errorf("%s: %v", to, err)
		}
	}
}

func TestASlowSiteIsGivenUp(t *testing.T) {
	search := siteSearch("so360", serve(t, hang).URL)
	search.Timeout = 10 * time.Millisecond
	do(t, search, callWith("query", "tides")).wantFailure(t, "search_aborted", "in time")
}

func TestTheQueryArrivesWholeAndLimitsHold(t *testing.T) {
	var pages []websearch.Page
	for i := range 10 {
		pages = append(pages, websearch.Page{Path: fmt.Sprint("/", i), Title: "潮汐", Snippet: strings.Repeat("海", 5000)})
	}
	site := websearch.New(t, pages...)
	search := siteSearch("so360", site.URL+"/s?q=old")
	for limit, want := range map[string]int{"null": 5, "-1": 5, "2": 2, "99": 8} {
		call := tools.NewCall(`{"query":"潮汐 a&b=c #1","limit":` + limit + `}`)
		if got := do(t, search, call); len(got.Results) != want || len(call.Sources.All()) != want {
			t.Errorf("a limit of %s gave %d results and %d sources", limit, len(got.Results), len(call.Sources.All()))
		}
	}
	if got := site.Queries()[0]; got != "潮汐 a&b=c #1" {
		t.Errorf("the site was asked for %q", got)
	}
	if do(t, search, callWith("query", strings.Repeat("潮", 401))); site.Queries()[4] != strings.Repeat("潮", 399)+"…" {
		t.Errorf("the site was asked for %q", site.Queries()[4])
	}

	full := callWith("query", "潮汐")
	for i := range 16 {
		full.Sources.Cite(api.Citation{URL: fmt.Sprint("https://earlier.test/", i)})
	}
	do(t, search, full).wantFailure(t, "search_sources_missing", "sources so far")
}
