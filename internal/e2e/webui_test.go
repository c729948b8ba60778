package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"qwenaudio/audio"
	"qwenaudio/internal/api"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/agents"
	"qwenaudio/internal/testkit/standin"
	"qwenaudio/internal/testkit/websearch"
)

// webUI serves the Node edition's web UI, and passes its calls on to the gateway with a key.
func webUI(t *testing.T, origin, key string, revisited func()) string {
	gateway, _ := url.Parse(origin)
	routes := http.NewServeMux()
	files := http.FileServer(http.Dir(filepath.Join(testkit.NPMFiles(t, "qwen-audio-agent@1.11.0"), "web", "dist")))
	routes.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("again") {
			revisited()
		}
		files.ServeHTTP(w, r)
	})
	routes.Handle("/api/", &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(gateway)
		r.Out.Host = r.In.Host
		r.Out.Header.Set("Authorization", "Bearer "+key)
	}})
	proxy := httptest.NewServer(routes)
	t.Cleanup(proxy.Close)
	return proxy.URL
}

func TestTheNodeEditionsWebUITalksAndFollowsATask(t *testing.T) {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatal(err)
	}
	service := standin.Start(t, standin.Options{Dialect: standin.Audio})
	service.Hear("Can you hear me?")
	service.Reply(
		standin.Reply{Text: "Paris is the capital."},
		standin.Reply{Calls: []standin.Call{{Name: "spawn_thinking", Arguments: `{"objective":"[[ask rm -r build]]"}`}}},
		standin.Reply{Text: "It is under way."},
	)
	site := websearch.New(t, websearch.Page{Path: "/tides", Title: "Tides", Snippet: "High tide"})
	const token = "a-token-of-at-least-24-characters"
	home := testkit.NewHome(t, slices.Concat(service.Env(), agents.Scripted(t), site.Env(), []string{"QWEN_AUDIO_GATEWAY_ACCESS_TOKEN=" + token})...)
	page := webUI(t, home.Serve(nil), token, func() { // by then, the announcements have taken their replies
		service.Reply(
			standin.Reply{Calls: []standin.Call{{Name: "web_search", Arguments: `{"query":"tide"}`}}},
			standin.Reply{Calls: []standin.Call{{Name: "fetch_url", Arguments: `{"url":"` + site.URL + `/elsewhere"}`}}},
		)
	})

	var recording bytes.Buffer // with a pause at its end, for Chromium adds none
	_ = audio.WriteWAV(&recording, append(testkit.Speech(t, "question.wav"), make([]int16, 3*testkit.SpeechRate)...), testkit.SpeechRate)
	microphone := filepath.Join(t.TempDir(), "microphone.wav")
	if err := os.WriteFile(microphone, recording.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*testkit.Patience)
	defer cancel()
	visit := exec.CommandContext(ctx, filepath.Join(testkit.Node(t), "node"), testkit.Path("internal", "e2e", "testdata", "webui.mjs"),
		testkit.NPMFiles(t, "playwright-core@1.64.1"), chromium, page+"/?session=web", microphone)
	var sent bytes.Buffer
	visit.Env, visit.Stdout, visit.Stderr = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home.Dir, "TMPDIR=" + home.Dir}, &sent, t.Output()
	if err := visit.Run(); err != nil {
		t.Fatal(err)
	}
	for _, kind := range []api.Type{api.PlaybackStarted, api.PlaybackEnded, api.InputUnmute, api.AudioAppend} {
		if !strings.Contains(sent.String(), "sent "+string(kind)+"\n") {
			t.Errorf("the page never sent %s", kind)
		}
	}
	var tasks []api.Task
	if err := json.Unmarshal([]byte(home.Run("tasks", "list", "--json")), &tasks); err != nil || len(tasks) != 1 {
		t.Fatalf("%+v, %v", tasks, err)
	}
	if task := tasks[0]; task.Status != api.StatusCompleted || task.SessionID != "web" || task.Unread() {
		t.Errorf("the task is %+v", task)
	}
}
