package models_test

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"qwenaudio/internal/models"
	"qwenaudio/internal/models/machine"
	"qwenaudio/internal/ollama"
	"qwenaudio/internal/testkit/tiny"
)

type files = map[string][]byte

// A world is an empty model directory with the real engines, and stand-ins for every host.
type world struct {
	*models.Store
	t                    *testing.T
	hub, mirror, library *host
}

func newWorld(t *testing.T) *world {
	t.Helper()
	w := &world{t: t, hub: newHost(t), mirror: newHost(t), library: newHost(t)}
	dir := t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, "engines"), 0o700))
	installed, _ := filepath.Glob(filepath.Join(tiny.Dir(t), "engines", "*"))
	for _, engine := range installed {
		must(t, os.Symlink(engine, filepath.Join(dir, "engines", filepath.Base(engine))))
	}
	w.Store = models.Open(models.Options{Dir: dir, HubEndpoint: w.hub.URL, HubToken: "secret"})
	w.on(machine.This())
	return w
}

func (w *world) on(m machine.Machine) { w.Pretend(w.mirror.URL, w.library.URL, m) }

// withRealSpeech swaps in tiny's speech models as local files, with their conversions.
func (w *world) withRealSpeech(c models.Choice) models.Choice {
	spec := tiny.Kit(w.t).Speech
	if err := os.Symlink(spec.CacheDir, filepath.Join(w.Dir(), "converted")); !os.IsExist(err) {
		must(w.t, err)
	}
	c.Recognizer, c.Voice, c.Embedder = spec.Recognizer, spec.Voice, spec.Embedder
	return c
}

func (w *world) pull(name string) {
	w.t.Helper()
	_, err := w.PullNamed(w.t.Context(), name, models.Choice{}, models.PullOptions{})
	must(w.t, err)
}

func (w *world) part(name string) models.Part {
	for _, part := range w.List(models.Choice{}).Parts {
		if part.Name == name {
			return part
		}
	}
	return models.Part{}
}

func (w *world) serve(kit models.Kit) (*ollama.Server, ollama.ModelInfo) {
	w.t.Helper()
	server, err := ollama.Start(w.t.Context(), kit.Ollama)
	must(w.t, err)
	w.t.Cleanup(server.Close)
	info, err := server.Load(w.t.Context(), kit.LLM)
	must(w.t, err)
	return server, info
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want an error with %q", err, words)
	}
}

func folderOf(t *testing.T, content files) string {
	t.Helper()
	dir := t.TempDir()
	for name, data := range content {
		must(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	return dir
}

const commit = "0123456789abcdef0123456789abcdef01234567"

// A host serves repositories as the hub does, a few entries a page, and blobs as Ollama's library does.
type host struct {
	*httptest.Server
	repositories map[string]files
	intercept    func(http.ResponseWriter, *http.Request) (handled bool)

	mu       sync.Mutex
	requests []string // path, range and authorization
}

func newHost(t *testing.T) *host {
	h := &host{repositories: map[string]files{}}
	h.Server = httptest.NewServer(h)
	t.Cleanup(h.Close)
	return h
}

// asked counts the requests that mention words.
func (h *host) asked(words string) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(slices.DeleteFunc(slices.Clone(h.requests), func(request string) bool { return !strings.Contains(request, words) }))
}

func (h *host) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	h.requests = append(h.requests, r.URL.Path+" "+r.Header.Get("Range")+" "+r.Header.Get("Authorization"))
	h.mu.Unlock()
	if h.intercept != nil && h.intercept(w, r) {
		return
	}
	route := strings.SplitN(strings.TrimPrefix(strings.TrimPrefix(r.URL.Path, "/api/models"), "/v2")[1:]+"/", "/", 5)
	repository, verb, id, path := h.repositories[route[0]+"/"+route[1]], route[2], route[3], strings.TrimSuffix(route[4], "/")
	switch {
	case repository == nil:
		http.NotFound(w, r)
	case verb == "revision":
		fmt.Fprintf(w, `{"sha": %q, "tags": ["license:cc0-1.0"]}`, commit)
	case verb == "tree" && id == commit:
		listPage(w, r, repository, path)
	case verb == "resolve" && id == commit:
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(repository[path]))
	case verb == "blobs" && r.Method == http.MethodGet && r.URL.RawQuery == "":
		// Ollama expects a redirect to another host.
		http.Redirect(w, r, strings.Replace(h.URL, "127.0.0.1", "localhost", 1)+r.URL.Path+"?direct", http.StatusTemporaryRedirect)
	case repository[id] != nil:
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(repository[id]))
	default:
		http.NotFound(w, r)
	}
}

func listPage(w http.ResponseWriter, r *http.Request, repository files, dir string) {
	const pageSize = 3
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(repository)), func(name string) bool { return !strings.HasPrefix(name, dir) })
	from, _ := strconv.Atoi(r.FormValue("cursor"))
	if from+pageSize < len(names) {
		w.Header().Set("Link", fmt.Sprintf(`<http://%s/elsewhere?cursor=%d>; rel="next"`, r.Host, from+pageSize))
	}
	var entries []string
	for _, name := range names[from:min(from+pageSize, len(names))] {
		content := repository[name]
		sums := fmt.Sprintf(`"oid": "of the pointer", "lfs": {"oid": "%x"}`, sha256.Sum256(content))
		if len(content) < 1000 {
			sums = fmt.Sprintf(`"oid": "%x"`, sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content)))
		}
		entries = append(entries, fmt.Sprintf(`{"type": "file", "path": %q, "size": %d, %s}`, name, len(content), sums))
	}
	fmt.Fprintf(w, "[%s]", strings.Join(entries, ","))
}

func piperVoice() files {
	return files{"voice.onnx": bytes.Repeat([]byte("weights "), 1000), "voice.onnx.json": []byte("{}"), "README.md": []byte("a voice")}
}

// miniLlama is a one-layer model with no knowledge, as Transformers would publish it.
func miniLlama(chatTemplate string) files {
	const width, special = 32, 2
	vocabulary, stray := map[string]int{"<|im_start|>": 0, "<|im_end|>": 1}, rune(256)
	for b := range rune(256) { // the byte alphabet of GPT-2
		letter := b
		if b <= ' ' || 127 <= b && b <= 160 || b == 173 {
			letter, stray = stray, stray+1
		}
		vocabulary[string(letter)] = special + int(b)
	}
	vocabulary["th"] = len(vocabulary)
	shapes := map[string][]int{"embed_tokens": {len(vocabulary), width}, "norm": {width}, "layers.0.input_layernorm": {width}, "layers.0.post_attention_layernorm": {width}}
	for matrix := range strings.FieldsSeq("self_attn.q self_attn.k self_attn.v self_attn.o mlp.gate mlp.up mlp.down") {
		shapes["layers.0."+matrix+"_proj"] = []int{width, width}
	}
	var tensors []string
	size := 0
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		shape, end := shapes[name], size+4*width
		if len(shape) == 2 {
			end = size + 4*width*shape[0]
		}
		tensors = append(tensors, fmt.Sprintf(`"model.%s.weight": {"dtype": "F32", "shape": %s, "data_offsets": [%d, %d]}`, name, encode(shape), size, end))
		size = end
	}
	header := "{" + strings.Join(tensors, ",") + "}"
	return files{
		"model.safetensors": slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), []byte(header), make([]byte, size)),
		"config.json": fmt.Appendf(nil, `{"architectures": ["LlamaForCausalLM"], "hidden_size": %[1]d, "intermediate_size": %[1]d, "vocab_size": %d,
			"num_hidden_layers": 1, "num_attention_heads": 1, "num_key_value_heads": 1, "max_position_embeddings": 2048, "rms_norm_eps": 1e-5}`, width, len(vocabulary)),
		"tokenizer.json": fmt.Appendf(nil, `{"model": {"type": "BPE", "vocab": %s, "merges": ["t h"]}, "added_tokens": [
			{"id": 0, "content": "<|im_start|>", "special": true}, {"id": 1, "content": "<|im_end|>", "special": true}]}`, encode(vocabulary)),
		"tokenizer_config.json": encode(map[string]string{"chat_template": chatTemplate, "eos_token": "<|im_end|>", "bos_token": "<|im_start|>"}),
		"pytorch_model.bin":     []byte("not needed"),
	}
}

func encode(value any) []byte {
	encoded, _ := json.Marshal(value)
	return encoded
}
