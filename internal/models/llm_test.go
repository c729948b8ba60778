package models_test

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"qwenaudio/internal/models"
	"qwenaudio/internal/models/machine"
	"qwenaudio/internal/ollama"
)

const qwenTemplate = "<|im_start|> <tool_call> enable_thinking"

// miniGGUF has Ollama convert miniLlama.
func miniGGUF(t *testing.T) []byte {
	w := newWorld(t)
	w.pull(folderOf(t, miniLlama(qwenTemplate)))
	var weights []string
	blobs, _ := filepath.Glob(filepath.Join(w.Dir(), "ollama", "models", "blobs", "*"))
	for _, blob := range blobs {
		if content, _ := os.ReadFile(blob); len(content) > 10_000 {
			weights = append(weights, string(content))
		}
	}
	if len(weights) != 1 {
		t.Fatalf("the import left %d copies of the weights", len(weights))
	}
	return []byte(weights[0])
}

func libraryModel(tag string, gguf []byte) files {
	blobs := files{}
	layer := func(mediaType string, content []byte) ollama.Layer {
		digest := fmt.Sprintf("sha256:%x", sha256.Sum256(content))
		blobs[digest] = content
		return ollama.Layer{MediaType: mediaType, Digest: digest, Size: int64(len(content))}
	}
	blobs[tag] = encode(ollama.Manifest{
		Config: layer("application/vnd.docker.container.image.v1+json", []byte(`{"model_format": "gguf"}`)),
		Layers: []ollama.Layer{layer("application/vnd.ollama.image.model", gguf), layer("application/vnd.ollama.image.license", []byte("\n  MIT License\n\nPermission..."))},
	})
	return blobs
}

func TestASetComesFromTheLibraryOrElseFromTheHub(t *testing.T) {
	gguf := miniGGUF(t)
	w := newWorld(t)
	w.library.repositories["library/qwen3"] = libraryModel("1.7b", gguf)
	w.hub.repositories["unsloth/Qwen3-4B-Instruct-2507-GGUF"] = files{"Qwen3-4B-Instruct-2507-Q4_K_M.gguf": gguf, "Qwen3-4B-Instruct-2507-Q8_0.gguf": nil}
	w.Store = models.Open(models.Options{Dir: w.Dir()})
	w.on(machine.This())
	w.PretendHub(w.hub.URL)

	small, err := w.Pull(t.Context(), w.withRealSpeech(models.Choice{Set: "small"}), models.PullOptions{})
	must(t, err)
	running, _ := w.serve(small.Kit)
	standard, err := w.Pull(t.Context(), w.withRealSpeech(models.Choice{Set: "standard"}), models.PullOptions{})
	must(t, err)
	if info, err := running.Load(t.Context(), standard.Kit.LLM); err != nil || !info.Tools {
		t.Errorf("a server that ran during the pull loads the new model as %+v, %v", info, err)
	}
	if library, hub := w.part("qwen3-1.7b").Source, w.part("qwen3-4b").Source; library != "qwen3:1.7b" || !strings.HasSuffix(hub, "Q4_K_M.gguf") {
		t.Errorf("they came from %s and %s", library, hub)
	}

	_, err = w.Remove(t.Context(), "qwen3:1.7b", models.Choice{})
	must(t, err)
	if w.part("qwen3-1.7b").Installed || !w.part("qwen3-4b").Installed {
		t.Errorf("after removing one of two models with the same weights: %+v", w.List(models.Choice{}).Parts)
	}
}

func TestAnyOllamaModelCanBePulled(t *testing.T) {
	w := newWorld(t)
	w.library.repositories["me/mine"] = libraryModel("v1", miniGGUF(t))
	var planned []models.Part
	_, err := w.PullNamed(t.Context(), "me/mine:v1", models.Choice{}, models.PullOptions{Plan: func(parts []models.Part) { planned = parts }})
	must(t, err)
	if len(planned) != 1 || planned[0].Licence != "MIT License" || planned[0].Size == 0 || !w.part("me/mine:v1").Installed {
		t.Errorf("it planned %+v, and lists %+v", planned, w.part("me/mine:v1"))
	}
}

func TestAChatMLModelIsShownItsTools(t *testing.T) {
	w := newWorld(t)
	result, err := w.Pull(t.Context(), w.withRealSpeech(models.Choice{LLM: folderOf(t, miniLlama(qwenTemplate))}), models.PullOptions{})
	must(t, err)
	server, info := w.serve(result.Kit)
	if want := (ollama.ModelInfo{Tools: true, ContextTokens: 2048}); info != want {
		t.Errorf("got %+v, want %+v", info, want)
	}
	response, err := http.Post(server.BaseURL()+"/chat/completions", "application/json", strings.NewReader(`{"_debug_render_only": true, "model": "`+result.Kit.LLM+`",
		"tools": [{"type": "function", "function": {"name": "clock", "description": "The time"}}],
		"messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Time?"},
			{"role": "assistant", "tool_calls": [{"id": "1", "type": "function", "function": {"name": "clock", "arguments": "{\"zone\": \"UTC\"}"}}]},
			{"role": "tool", "tool_call_id": "1", "content": "noon"}]}`))
	must(t, err)
	defer response.Body.Close()
	var reply struct {
		Debug struct {
			Prompt string `json:"rendered_template"`
		} `json:"_debug_info"`
	}
	must(t, json.NewDecoder(response.Body).Decode(&reply))
	for _, want := range []string{
		"<|im_start|>system\nBe brief.\n\n# Tools\n",
		"<tools>\n" + `{"type":"function","function":{"name":"clock","description":"The time"`,
		"</tool_call><|im_end|>\n<|im_start|>user\nTime?<|im_end|>\n<|im_start|>assistant\n<tool_call>\n" + `{"name": "clock", "arguments": {"zone":"UTC"}}` +
			"\n</tool_call><|im_end|>\n<|im_start|>user\n<tool_response>\nnoon\n</tool_response><|im_end|>\n<|im_start|>assistant\n<think>\n\n</think>\n\n",
	} {
		if !strings.Contains(reply.Debug.Prompt, want) {
			t.Errorf("the prompt\n%s\nlacks\n%s", reply.Debug.Prompt, want)
		}
	}
}

func TestAnLLMInTheUsersFolder(t *testing.T) {
	w := newWorld(t)
	folder := folderOf(t, miniLlama(""))
	choice := w.withRealSpeech(models.Choice{Set: "tiny", LLM: folder})
	result, err := w.Pull(t.Context(), choice, models.PullOptions{})
	must(t, err)
	if result.Kit.Trial || !strings.Contains(strings.Join(result.Notes, " "), "does not know the chat format") {
		t.Errorf("got %+v", result)
	}
	weights := filepath.Join(folder, "model.safetensors")
	must(t, os.Chtimes(weights, time.Time{}, time.Now().Add(time.Hour)))
	if _, err := w.Resolve(choice); !errors.Is(err, models.ErrMissing) {
		t.Errorf("after the weights changed, Resolve = %v", err)
	}
	removal, err := w.Remove(t.Context(), folder, choice)
	if _, gone := os.Stat(weights); err != nil || removal.Freed == 0 || gone != nil {
		t.Errorf("Remove = %+v, %v; the user's file: %v", removal, err, gone)
	}

	must(t, os.WriteFile(weights, []byte("\x02\x00\x00\x00\x00\x00\x00\x00no"), 0o600))
	_, err = w.Pull(t.Context(), choice, models.PullOptions{})
	wantError(t, err, "Ollama says")
}
