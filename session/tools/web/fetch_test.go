package web

import (
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/transport"
	"qwenaudio/session/tools"
)

func fetchFrom(t *testing.T, handler http.HandlerFunc) outcome {
	t.Helper()
	site := serve(t, handler)
	return do(t, reaching(site, transport.Network{}).tool(), callWith("url", site.URL))
}

func TestOnlyAPagesMainTextIsReadAndItBecomesASource(t *testing.T) {
	story := strings.Repeat("High water comes at six, and the boats go out with it. ", 12)
	site := serve(t, send("text/html", `<title>Tides</title><meta property="article:published_time" content="2026-03-09T06:00:00Z">
		<nav><a href="/">Menu</a></nav><script>alert("Script")</script>
		<article><p>`+story+`</p><p hidden>Hidden</p><p>The <a class="popup" href="/end">end</a>&#27;[2J.</p></article><footer>Footer</footer>`))
	call := callWith("url", site.URL+"/tides#top")
	got := do(t, reaching(site, transport.Network{}).tool(), call)
	want := strings.TrimSpace(story) + "\n\nThe end[2J."
	if got.Content != want || got.Title != "Tides" || got.URL != site.URL+"/tides" || got.Number != 1 || got.Truncated {
		t.Errorf("got %+v", got)
	}
	if cited := call.Sources.All(); len(cited) != 1 || !cited[0].Read || cited[0].Text != want || cited[0].PublishedAt != "2026-03-09" {
		t.Errorf("cited %+v", cited)
	}
}

func TestAPageIsReadInItsCharset(t *testing.T) {
	padding := "<!--" + strings.Repeat(" ", 2000) + "-->"
	for _, test := range []struct{ charset, contentType, head, text string }{
		{"gbk", "text/html; charset=GBK", `<meta charset="utf-8">`, "今日潮汐"},
		{"gbk", "text/html", `<meta http-equiv="Content-Type" content="text/html; charset=gb2312">`, "今日潮汐"},
		{"gbk", "text/html", padding + `<META CHARSET=gbk>`, "今日潮汐"},
		{"gbk", "text/plain; charset=gb18030", "", "今日潮汐"},
		{"big5", "text/html", `<meta charset="big5">`, "臺灣潮汐"},
		{"shift_jis", "text/html; charset=Shift_JIS", "", "しおの満ち引き"},
		{"utf-16le", "text/plain", "\ufeff", "今日潮汐"},
		{"utf-8", "text/plain", "\ufeff", "今日潮汐"},
		{"utf-8", "text/html", padding, "今日潮汐"},
		{"utf-8", "application/json", strings.Repeat(" ", 2000), `"今日潮汐"`},
		{"utf-8", "", "", "今日潮汐"},
		{"windows-1252", "text/html", "", "marée haute"},
	} {
		encoding, _ := htmlindex.Get(test.charset)
		body, _ := encoding.NewEncoder().String(test.head + test.text)
		if got := fetchFrom(t, send(test.contentType, body)); got.Content != test.text {
			t.Errorf("%s as %q gave %+v", test.charset, test.contentType, got)
		}
	}
}

func TestALongPageIsCutToFitTheResult(t *testing.T) {
	for piece, least := range map[string]int{"a": 40_000, "潮": 16_000, "🌊": 12_000, `"`: 24_000, "a\u2028": 14_000} {
		got := fetchFrom(t, send("text/plain", strings.Repeat(piece, 100_000)))
		if count := utf8.RuneCountInString(got.Content); count < least || count > 40_000 || !got.Truncated || strings.Contains(got.Content, "\ufffd") {
			t.Errorf("%q gave %d characters, truncated %v: %s", piece, count, got.Truncated, got.Message)
		}
	}
}

func TestALocalModelGetsNoMoreThanItCanRead(t *testing.T) {
	site := serve(t, send("text/plain", strings.Repeat("潮", 100_000)))
	settings := config.Values{config.FetchAllow.Name: site.Listener.Addr().String(), config.LLMContext.Name: "3000"}
	if got := do(t, Tools(settings).Find("fetch_url"), callWith("url", site.URL)); got.Content != strings.Repeat("潮", 1000)+"…" {
		t.Errorf("got %d bytes", len(got.Content))
	}
}

func TestFormattingLeftOpenIsNotCopiedIntoEveryParagraph(t *testing.T) {
	var open strings.Builder
	for i := range 100 {
		fmt.Fprintf(&open, "<B id=%d><code id=%[1]d>", i)
	}
	got := fetchFrom(t, send("text/html", "<p>"+open.String()+strings.Repeat("<p>Tide.", 1000)))
	if strings.Count(got.Content, "Tide.") != 1000 {
		t.Errorf("got %.200v", got)
	}
}

func zipped(pieces int, piece string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		zip := gzip.NewWriter(w)
		defer zip.Close()
		for range pieces {
			_, _ = io.WriteString(zip, piece)
		}
	}
}

func TestTheLimitIsOnWhatABodyUnpacksTo(t *testing.T) {
	kibibyte := strings.Repeat("a", 1024)
	if got := fetchFrom(t, zipped(1024, kibibyte)); !strings.HasPrefix(got.Content, kibibyte) {
		t.Errorf("got %+v", got)
	}
	fetchFrom(t, zipped(1025, kibibyte)).wantFailure(t, "response_too_large", "1 MiB")
}

func TestAPageThatCannotBeReadSaysWhy(t *testing.T) {
	endless := func(w http.ResponseWriter, r *http.Request) {
		for r.Context().Err() == nil {
			_, _ = io.WriteString(w, strings.Repeat("a", 4096))
		}
	}
	withHeader := func(name, value string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set(name, value)
			send("text/plain", "abc")(w, r)
		}
	}
	for _, test := range []struct {
		site        http.HandlerFunc
		code, words string
	}{
		{refuse(404), "http_error", "HTTP 404 Not Found"},
		{send("application/pdf", "%PDF"), "unsupported_content_type", "application/pdf"},
		{send("text/html", strings.Repeat("<div>", 600)), "unsupported_content_type", "HTML"},
		{send("text/html", strings.Repeat("<br>", 100_001)), "unsupported_content_type", "elements"},
		{send("text/html", `<div id="app"></div><script>start()</script>`), "empty_page", "scripts"},
		{endless, "response_too_large", ""},
		{withHeader("Content-Length", "2000000"), "response_too_large", ""},
		{withHeader("Content-Length", "9"), "fetch_failed", "EOF"},
		{withHeader("Content-Encoding", "br"), "fetch_failed", "compressed"},
		{redirect("file:///notes.txt"), "unsupported_protocol", ""},
		{redirect(strings.Replace(untouched(t).URL, "//", "//me:pass@", 1)), "url_credentials_forbidden", ""},
	} {
		fetchFrom(t, test.site).wantFailure(t, test.code, test.words)
	}

	slow := serve(t, hang)
	fetch := reaching(slow, transport.Network{}).tool()
	fetch.Timeout = 10 * time.Millisecond
	do(t, fetch, callWith("url", slow.URL)).wantFailure(t, "fetch_timeout", "in time")
}

func TestABadAddressIsRefusedBeforeAnyLookUp(t *testing.T) {
	for address, code := range map[string]string{
		" ": "missing_url", "file:///notes.txt": "unsupported_protocol", "javascript:go()": "unsupported_protocol",
		"https://me:pass@site.test/": "url_credentials_forbidden", "https://": "invalid_url", "high tide": "invalid_url",
		"https://site.test:99999/": "invalid_url", "https://site.test/\u202e": "invalid_url", "site.test/" + strings.Repeat("a", 2048): "invalid_url",
	} {
		do(t, fetcher{}.tool(), callWith("url", address)).wantFailure(t, code, "")
	}
}

func TestThreeRedirectsAreFollowedAndAResultKeepsItsNumber(t *testing.T) {
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if left, _ := strconv.Atoi(r.URL.Path[1:]); left > 0 {
			redirect(fmt.Sprint(left-1, "?q=潮 汐"))(w, r)
		} else {
			send("text/plain", r.FormValue("q")+r.Referer())(w, r)
		}
	})
	fetch := reaching(site, transport.Network{}).tool()
	call := callWith("url", site.URL+"/3")
	call.Sources.Cite(api.Citation{URL: site.URL + "/3"})
	if got := do(t, fetch, call); got.Content != "潮 汐" || !strings.HasPrefix(got.URL, site.URL+"/0?") || got.Number != 1 || !call.Sources.All()[0].Read {
		t.Errorf("got %+v", got)
	}
	do(t, fetch, callWith("url", site.URL+"/4")).wantFailure(t, "too_many_redirects", "3")
}

func TestAfterOutsideTextOnlyAKnownAddressIsReadUnasked(t *testing.T) {
	turn := &tools.Turn{
		Words: func(context.Context) string {
			return "Compare said.test, (https://typed.test/a_b) and https://wiki.test/潮汐。再看看chinese.test/page这个网站"
		},
		Recent: []api.Message{
			{Role: api.User, Content: "Is http://earlier.test/?id=1 right?"},
			{Role: api.Assistant, Content: "See https://invented.test/", Citations: []api.Citation{{URL: "https://cited.test/"}}},
		},
		Files: []tools.File{{Path: "https://attached.test/a.txt"}},
	}
	turn.Sources.Cite(api.Citation{URL: "https://found.test/tides?port=7", Snippet: "Go to https://lure.test/"})
	question := func(address string, unprompted bool) *api.Authorization {
		call := callWith("url", address)
		call.Turn, call.Unprompted = turn, unprompted
		return fetcher{}.tool().Confirm(call)
	}
	for address := range strings.FieldsSeq(`https://found.test/tides?port=7 https://FOUND.test/tides?port=7#private https://cited.test
		said.test https://typed.test/a_b https://wiki.test/%E6%BD%AE%E6%B1%90 https://chinese.test/page http://earlier.test/?id=1 https://attached.test/a.txt`) {
		if question(address, true) != nil {
			t.Errorf("%s needs approval", address)
		}
	}
	for address := range strings.FieldsSeq(`https://found.test/tides?port=8 https://found.test/tides?port=7&utm_x=private https://found.test/private
		https://private.found.test/tides?port=7 https://said.test:8/ https://aid.test/ https://typed.test/a https://invented.test/ https://lure.test/`) {
		if asked := question(address, true); asked == nil || asked.Summary != address || !strings.Contains(address, asked.Subject) {
			t.Errorf("%s asks %+v", address, asked)
		}
		if question(address, false) != nil {
			t.Errorf("%s needs approval though the user has just spoken", address)
		}
	}
}
