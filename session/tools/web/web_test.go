package web

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"qwenaudio/config"
	"qwenaudio/session/tools"
)

// An outcome is a result as the model reads it.
type outcome struct {
	Status, Summary, Notice, URL, Title, Content string
	Number                                       int
	Truncated, Retryable                         bool
	Results                                      []found
	Code                                         string `json:"error_code"`
	Message                                      string `json:"user_message"`
}

type found struct {
	Number                      int
	Title, URL, Snippet, Source string
	Date                        string `json:"published_at"`
}

func callWith(name, value string) tools.Call {
	arguments, _ := json.Marshal(map[string]string{name: value})
	return tools.NewCall(string(arguments))
}

func do(t *testing.T, tool tools.Tool, call tools.Call) (got outcome) {
	t.Helper()
	if err := json.Unmarshal([]byte(tool.Do(t.Context(), call).JSON), &got); err != nil {
		t.Fatal(err)
	}
	return got
}

func (o outcome) wantFailure(t *testing.T, code, words string) {
	t.Helper()
	if o.Code != code || !strings.Contains(o.Message, words) {
		t.Errorf("got %+v, want %s that says %q", o, code, words)
	}
}

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

// untouched is a server that must get no request.
func untouched(t *testing.T) *httptest.Server {
	return serve(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was requested", r.URL) })
}

func send(contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Content-Type"] = []string{contentType}
		_, _ = io.WriteString(w, body)
	}
}

func redirect(to string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, to, http.StatusFound) }
}

func refuse(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
}

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func TestDefinitionsAreShortAndTheirResultsUntrusted(t *testing.T) {
	size := 0
	for _, tool := range Tools(config.Values{}) {
		definition, err := json.Marshal(map[string]any{"name": tool.Name, "description": tool.Description, "parameters": tool.Parameters})
		if size += len(definition); err != nil || !tool.Outside {
			t.Errorf("%s: outside %v, %v", tool.Name, tool.Outside, err)
		}
	}
	if size > 750 {
		t.Errorf("the definitions take %d bytes", size)
	}
}

func TestWithNowhereToSearchOnlyPagesAreRead(t *testing.T) {
	for _, provider := range []string{config.NoSearch, config.MCPSearch} {
		if set := Tools(config.Values{config.SearchProvider.Name: provider}); len(set) != 1 || set[0].Name != "fetch_url" {
			t.Errorf("%s has %d tools", provider, len(set))
		}
	}
}

func TestACallShowsWhatGoesToWhichHost(t *testing.T) {
	for _, test := range []struct{ provider, tool, arguments, subject, host string }{
		{"", "web_search", `{"query":" high\ntide "}`, "high tide", "www.so.com"},
		{"bing", "web_search", `{"query":"tide"}`, "tide", "www.bing.com"},
		{"bailian", "web_search", `{"query":"tide"}`, "tide", "dashscope.aliyuncs.com"},
		{"none", "fetch_url", `{"url":"Harbour.test/tides#now"}`, "https://harbour.test/tides", "harbour.test"},
		{"none", "fetch_url", `{"url":"http://localhost:8/"}`, "http://localhost:8/", ""},
		{"none", "fetch_url", `{"url":"https://me:secret@harbour.test/"}`, "", ""},
	} {
		subject, host := Tools(config.Values{config.SearchProvider.Name: test.provider}).Find(test.tool).Show(tools.NewCall(test.arguments))
		if subject != test.subject || host != test.host {
			t.Errorf("%s shows %q to %q", test.arguments, subject, host)
		}
	}
}
