package cli_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"qwenaudio/internal/api"
	"qwenaudio/internal/models/hub"
	"qwenaudio/internal/ollama"
	"qwenaudio/internal/safefile"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/agents"
	"qwenaudio/internal/testkit/scripted"
	"qwenaudio/internal/testkit/tiny"
)

func storeFile(t *testing.T, home *testkit.Home, name, content string) {
	t.Helper()
	if err := safefile.Replace(dataFile(home, name), []byte(content)); err != nil {
		t.Fatal(err)
	}
}

func recalled(t *testing.T, home *testkit.Home, words string) (sources []string) {
	t.Helper()
	var found []api.Recollection
	if err := json.Unmarshal([]byte(home.Run("conversations", "search", "--json", words)), &found); err != nil {
		t.Fatal(err)
	}
	for _, passage := range found {
		sources = append(sources, passage.Source)
	}
	return sources
}

func holdsAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func TestAConversationIsRecalledExportedAndDeleted(t *testing.T) {
	llm := scripted.NewLLM(t, scripted.Say("Then it is Zyxxqvania in May."),
		scripted.Call("c1", "recall", `{"query":"trip","days":7}`), scripted.Say("You chose May [1]."))
	home := testkit.NewHome(t, llm.Env()...)
	home.Run("ask", "--session", "../plans", "Let us plan the trip")
	home.Run("ask", "--session", "..", "What did we decide about the trip?")
	transcript := llm.Requests()[2].Transcript()
	if told := transcript[len(transcript)-1]; !strings.Contains(told, "Zyxxqvania") || strings.Contains(told, "What did we") {
		t.Errorf("the model was told %s", told)
	}

	holdsAll(t, home.Run("conversations"), "../plans", "Let us plan the trip", "What did we decide")
	holdsAll(t, home.Run("conversations", "search", "planning"), "conversation ../plans", "Assistant: Then it is")
	holdsAll(t, home.Run("conversations", "show", ".."), "you   What did we", "[1] Let us plan the trip")
	home.Run("conversations", "export", "..", "--out", "trip.md")
	page, _ := os.ReadFile(filepath.Join(home.Dir, "trip.md"))
	holdsAll(t, string(page), "# What did we decide about the trip?", "You chose May [1].", "1. [Let us plan the trip](<qwenaudio:conversation/..%2Fplans#")
	run(home.Command("conversations", "export", "..", "--out", "trip.md")).expect(t, 1, "is there already")

	storeFile(t, home, "conversations/..%2Fplans.files/photo", "…")
	testkit.Eventually(t, "the deletion", func() bool { return run(home.Command("conversations", "delete", "../plans")).code == 0 })
	if left, _ := filepath.Glob(dataFile(home, "conversations/*plans*")); left != nil {
		t.Errorf("%q are left", left)
	}
	if index, err := os.ReadFile(dataFile(home, "index/recall.db")); err != nil || bytes.Contains(index, []byte("xxqvan")) {
		t.Errorf("its words are left in the index, or %v", err)
	}
	if found := recalled(t, home, "trip"); !slices.Equal(found, []string{".."}) {
		t.Errorf("found %q", found)
	}
}

func TestATaskIsRecalledOnceItEndsAndNotOnceItIsErased(t *testing.T) {
	u := newTaskUser(t, agents.Scripted(t), scripted.NewLLM(t, scripted.Say("Noted.")).Env())
	u.Run("ask", "--session", "told", "My hideout is in Zyxxqvania")
	u.Run("memory", "add", "memory", "My hideout is in Zyxxqvania")
	if found := recalled(t, u.Home, "hideout"); !slices.Equal(found, []string{"told"}) {
		t.Errorf("found %q", found)
	}
	u.do("add", "Draw a map: my hideout is in Zyxxqvania")
	testkit.Eventually(t, "the task's result", func() bool { return slices.Equal(recalled(t, u.Home, "map"), []string{"1"}) })

	u.Run("memory", "erase", "--yes", "My hideout is in Zyxxqvania")
	if index, err := os.ReadFile(dataFile(u.Home, "index/recall.db")); err != nil || bytes.Contains(index, []byte("xxqvan")) {
		t.Errorf("the text is left in the index, or %v", err)
	}
	if found := recalled(t, u.Home, "hideout map"); found != nil {
		t.Errorf("found %q", found)
	}
}

func TestConversationCommandsSayWhatIsWrong(t *testing.T) {
	home := testkit.NewHome(t)
	if list := home.Run("conversations", "list", "--json"); list != "[]\n" {
		t.Errorf("an empty list is %q", list)
	}
	busy(t, home, "--session", "open")
	run(home.Command("conversations", "delete", "open")).expect(t, 1, "is open")
	for _, command := range []string{"show", "export", "delete"} {
		run(home.Command("conversations", command, "absent")).expect(t, 1, `no stored conversation "absent"`)
		run(home.Command("conversations", command)).expect(t, 2, "name")
	}
	run(home.Command("conversations", "search")).expect(t, 2, "give some words")
	run(home.Command("conversations", "search", "a", "--from", "1/2/26")).expect(t, 2, "YYYY-MM-DD")

	storeFile(t, home, "conversations/odd.jsonl", `{"version":1}
{"kind":"user","turnId":"1","text":"odd \u001b]0;title\u0007"}
{"kind":"answer","turnId":"1","text":"`+"```go\\nbroken off"+`"}
`)
	for _, command := range []string{"show", "export", "search"} {
		if out := home.Run("conversations", command, "odd"); strings.ContainsAny(out, "\x1b\a") || !strings.Contains(out, "broken off") {
			t.Errorf("%s prints %q", command, out)
		}
	}
	holdsAll(t, home.Run("conversations", "export", "odd"), "broken off\n```\n\n*Interrupted.*")
}

func TestAnEmbeddingEndpointGetsOnlyItsOwnKey(t *testing.T) {
	keys := make(chan string, 2)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		keys <- r.Header.Get("Authorization")
		http.Error(w, `{"error":{"message":"no"}}`, http.StatusUnauthorized)
	}))
	defer server.Close()
	home := testkit.NewHome(t, "EMBEDDING_BASE_URL="+server.URL, "EMBEDDING_MODEL_NAME=m", "OPENAI_API_KEY=other", "QWEN_AUDIO_LOCAL_LLM_API_KEY=other")
	storeFile(t, home, "memory/2026-03-01.md", "Go to Kyoto.")
	for key, header := range map[string]string{"": "", "own": "Bearer own"} {
		got := run(with(home.Command("conversations", "search", "kyoto"), "EMBEDDING_API_KEY="+key))
		got.expect(t, 0, "refused the API key")
		if sent := <-keys; sent != header || !strings.Contains(got.out, "Go to Kyoto.") {
			t.Errorf("sent %q, and got %+v", sent, got)
		}
	}
}

func TestEmbeddingGoesOnAfterASearchStopsWaiting(t *testing.T) {
	release, embedded := make(chan struct{}), make(chan struct{}, 2)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); bytes.Contains(body, []byte("puppy")) {
			select {
			case <-release:
				embedded <- struct{}{}
			case <-r.Context().Done():
			}
		}
		_, _ = io.WriteString(w, `{"data":[{"index":0,"embedding":[1,0]}]}`)
	}))
	t.Cleanup(server.Close)
	home := testkit.NewHome(t, "EMBEDDING_BASE_URL="+server.URL, "EMBEDDING_MODEL_NAME=m")
	storeFile(t, home, "memory/2026-03-01.md", "We got a puppy.")
	run(home.Command("conversations", "search", "dog")).expect(t, 0, "still being embedded")
	close(release)
	testkit.Eventually(t, "the note to be embedded unasked", func() bool { return len(embedded) > 0 })
	holdsAll(t, home.Run("conversations", "search", "dog"), "We got a puppy.")
}

type unmetered struct{}

func (unmetered) Expect(int64)   {}
func (unmetered) Found(int64)    {}
func (unmetered) Received(int64) {}

// serveEmbedder runs all-MiniLM-L6-v2 in an Ollama of its own.
func serveEmbedder(t *testing.T, name string) *ollama.Server {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	cache, err := os.UserCacheDir()
	must(err)
	dir := filepath.Join(cache, "qwaudio-ci", "all-MiniLM-L6-v2")
	models, err := hub.New(cmp.Or(os.Getenv("HF_ENDPOINT"), hub.Endpoint), "")
	must(err)
	snapshot, err := models.List(t.Context(), hub.Ref{Repository: "sentence-transformers/all-MiniLM-L6-v2"})
	must(err)
	files := []string{"model.safetensors", "config.json", "modules.json", "1_Pooling/config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"}
	for _, file := range files {
		must(models.Fetch(t.Context(), snapshot.Files[file], filepath.Join(dir, file), unmetered{}))
	}
	server, err := ollama.Start(t.Context(), ollama.Options{Binary: tiny.Kit(t).Ollama.Binary, Store: t.TempDir()})
	must(err)
	t.Cleanup(server.Close)
	_, err = server.Import(t.Context(), name, dir, files)
	must(err)
	return server
}

func TestARealModelFindsByMeaningAndItsDeathLeavesTheWords(t *testing.T) {
	server := serveEmbedder(t, "minilm")
	home := testkit.NewHome(t, "EMBEDDING_BASE_URL="+server.BaseURL(), "EMBEDDING_MODEL_NAME=minilm")
	storeFile(t, home, "memory/2026-03-01.md", "We adopted a puppy from the shelter.")
	storeFile(t, home, "memory/2026-03-02.md", "The tax return is due in April.")
	storeFile(t, home, "memory/2026-03-03.md", "Booked flights and a hotel in Kyoto.")
	// A search does not wait long for the model to load.
	testkit.Eventually(t, "a match by meaning", func() bool { return recalled(t, home, "dog") != nil })
	for words, want := range map[string]string{"our new dog": "2026-03-01.md", "holiday in Japan": "2026-03-03.md"} {
		testkit.Eventually(t, want, func() bool { return slices.Equal(recalled(t, home, words), []string{want}) })
	}
	holdsAll(t, home.Run("usage"), "minilm")

	server.Close()
	got := run(home.Command("conversations", "search", "taxes"))
	got.expect(t, 0, "cannot reach the embedding model minilm")
	holdsAll(t, got.out, "due in April")
}
