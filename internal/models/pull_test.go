package models_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"qwenaudio/internal/models"
)

const smolLM = "HuggingFaceTB/SmolLM2-135M-Instruct"

func TestFirstRunFallsBackToTheNextSet(t *testing.T) {
	w := newWorld(t)
	w.hub.repositories[smolLM] = miniLlama("<|im_start|>")
	choice := w.withRealSpeech(models.Choice{Language: "en"})
	if _, err := w.Resolve(choice); !errors.Is(err, models.ErrMissing) {
		t.Fatalf("Resolve before any pull = %v", err)
	}
	_, err := w.Pull(t.Context(), choice, models.PullOptions{})
	wantError(t, err, "cannot get qwen3-")
	wantError(t, err, "is not there")

	var events []string
	var last models.Progress
	options := models.PullOptions{
		Prompt: "Be brief.",
		Plan: func(parts []models.Part) {
			events = append(events, fmt.Sprintf("%s under %s, after %d downloads", parts[0].Name, parts[0].Licence, w.hub.asked("/resolve/")))
		},
		Progress: func(p models.Progress) { events, last = append(events, string(p.Stage)), p },
	}
	result, err := w.PullNamed(t.Context(), "tiny", choice, options)
	must(t, err)
	want := []string{"checking", "smollm2-135m under Apache-2.0, after 0 downloads", "downloading", "preparing", "timing"}
	if events = slices.Compact(events); !slices.Equal(events, want) || last.Total == 0 || last.Done != last.Total {
		t.Errorf("it went through %q to %+v, want %q", events, last, want)
	}
	if notes := strings.Join(result.Notes, " "); !strings.Contains(notes, "Could not get silero-vad") || !strings.Contains(notes, "signal gate") || !strings.Contains(notes, "pull smart-turn") {
		t.Errorf("the notes are %q", notes)
	}
	if result.FirstToken == 0 || !result.Kit.Trial || w.hub.asked("pytorch_model.bin") > 0 {
		t.Errorf("got %+v, after %q", result, w.hub.requests)
	}
	if kit, err := w.Resolve(choice); err != nil || kit != result.Kit {
		t.Errorf("with no set named, Resolve = %+v, %v", kit, err)
	}

	before := w.hub.asked("")
	if _, err := w.Pull(t.Context(), choice, options); err != nil || w.hub.asked("") > before {
		t.Errorf("a second pull made %d requests, and gave %v", w.hub.asked("")-before, err)
	}
	w.hub.repositories["onnx-community/silero-vad"] = files{"onnx/model.onnx": []byte("vad"), "onnx/model_q4.onnx": []byte("other")}
	w.hub.repositories["pipecat-ai/smart-turn-v3"] = files{"smart-turn-v3.2-cpu.onnx": []byte("turn"), "smart-turn-v3.2-gpu.onnx": []byte("other")}
	w.pull("silero-vad")
	w.pull("smart-turn")
	kit, _ := w.Resolve(choice)
	if content, err := os.ReadFile(kit.Speech.TurnModel); string(content) != "turn" {
		t.Errorf("Smart Turn, pulled later, is %q, %v", content, err)
	}
	if content, err := os.ReadFile(kit.Speech.VAD); string(content) != "vad" {
		t.Errorf("Silero, pulled later, is %q, %v", content, err)
	}
}

func TestAStalledDownloadResumesFromTheMirrorWithoutTheToken(t *testing.T) {
	w := newWorld(t)
	voice := piperVoice()
	w.hub.repositories["me/voice"], w.mirror.repositories["me/voice"] = voice, voice
	w.hub.intercept = func(out http.ResponseWriter, r *http.Request) bool {
		if !strings.HasSuffix(r.URL.Path, ".onnx") {
			return false
		}
		_, _ = out.Write(voice["voice.onnx"][:3000])
		_ = http.NewResponseController(out).Flush()
		<-r.Context().Done()
		return true
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := w.PullNamed(ctx, "me/voice", models.Choice{}, models.PullOptions{Progress: func(p models.Progress) {
		if p.Done > 3000 {
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) || w.part("me/voice").Installed {
		t.Fatalf("the cancelled pull gave %v and %+v", err, w.part("me/voice"))
	}
	_, err = w.PullNamed(t.Context(), "me/voice", models.Choice{}, models.PullOptions{Mirror: true})
	must(t, err)
	if w.mirror.asked("/resolve/") != 1 || w.mirror.asked("bytes=3000-") != 1 || w.mirror.asked("secret") > 0 || w.hub.asked("Bearer secret") != w.hub.asked("") {
		t.Errorf("the hub got %q\nand the mirror %q", w.hub.requests, w.mirror.requests)
	}
	want := models.Part{Name: "me/voice", Kind: models.Voice, Source: "me/voice", Size: 8002, Licence: "cc0-1.0", Installed: true}
	if got := w.part("me/voice"); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestTheTokenDoesNotFollowARedirect(t *testing.T) {
	w, storage := newWorld(t), newHost(t)
	w.hub.repositories["me/voice"], storage.repositories["me/voice"] = piperVoice(), piperVoice()
	w.hub.intercept = func(out http.ResponseWriter, r *http.Request) bool {
		isFile := strings.Contains(r.URL.Path, "/resolve/")
		if isFile {
			http.Redirect(out, r, storage.URL+r.URL.Path, http.StatusFound)
		}
		return isFile
	}
	w.pull("me/voice")
	if storage.asked("") != 2 || storage.asked("secret") > 0 {
		t.Errorf("the other host got %q", storage.requests)
	}
}

func TestPullsAtOnceDownloadOnce(t *testing.T) {
	w := newWorld(t)
	w.hub.repositories["me/voice"] = piperVoice()
	var pulls sync.WaitGroup
	for range 4 {
		pulls.Go(func() {
			if _, err := w.PullNamed(t.Context(), "me/voice", models.Choice{}, models.PullOptions{}); err != nil {
				t.Error(err)
			}
		})
	}
	pulls.Wait()
	if got := w.hub.asked("/resolve/"); got != 2 {
		t.Errorf("two files took %d downloads", got)
	}
}

func TestADamagedPartIsFetchedAgain(t *testing.T) {
	w := newWorld(t)
	w.hub.repositories["me/voice"] = piperVoice()
	w.pull("me/voice")
	weights, _ := filepath.Glob(filepath.Join(w.Dir(), "parts", "*", "voice.onnx"))
	must(t, os.Truncate(weights[0], 10))
	if w.part("me/voice").Installed {
		t.Error("it passes for installed")
	}
	if w.pull("me/voice"); !w.part("me/voice").Installed {
		t.Error("it was not repaired")
	}
}

func TestAFailedPullSaysWhy(t *testing.T) {
	w := newWorld(t)
	w.hub.repositories = map[string]files{
		"me/notes":  {"README.md": nil},
		"me/voices": {"a/a.onnx": nil, "a/a.onnx.json": nil, "b/b.onnx": nil, "b/b.onnx.json": nil},
		"me/unsafe": {"../v.onnx": nil, "../v.onnx.json": nil},
		"me/huge":   {},
	}
	w.hub.intercept = func(out http.ResponseWriter, r *http.Request) bool {
		switch {
		case strings.Contains(r.URL.Path, "me/private"):
			out.WriteHeader(http.StatusUnauthorized)
		case strings.Contains(r.URL.Path, "me/portal"):
			fmt.Fprint(out, "<html>Sign in to the Wi-Fi</html>")
		case strings.Contains(r.URL.Path, "me/huge/tree"):
			fmt.Fprint(out, `[{"type": "file", "path": "m.gguf", "oid": "1", "size": 9000000000000000}]`)
		default:
			return false
		}
		return true
	}
	for name, words := range map[string]string{
		"me/absent":               "me/absent is not there",
		"me/private":              "needs a valid HF_TOKEN",
		"me/portal":               "did not answer with the JSON expected",
		"me/notes":                "holds no model that the local voice runs",
		"me/voices":               "holds 2 models: add the path of one to the name, such as /a/a.onnx",
		"me/voices/a/c.onnx":      `there is no file "c.onnx"`,
		"me/unsafe":               "unsafe name",
		"me/huge":                 "is too full",
		"me/voices/../../x":       "is not a Hugging Face repository",
		"tinny":                   "has no such Ollama model",
		"two words":               "is not the name of an Ollama model",
		"/no/such/folder":         "no such file or directory",
		strings.Repeat("x", 2000): "at most 1024 bytes",
	} {
		_, err := w.PullNamed(t.Context(), name, models.Choice{}, models.PullOptions{})
		wantError(t, err, words)
	}
	if w.hub.asked("/resolve/") > 0 {
		t.Errorf("it downloaded something: %q", w.hub.requests)
	}
	w.pull("https://huggingface.co/me/voices/blob/main/b/b.onnx")
	if !w.part("me/voices/b/b.onnx").Installed || w.hub.asked("a.onnx") > 0 {
		t.Errorf("naming one file fetched %q", w.hub.requests)
	}
}

func TestOnlyTheNeededFilesAreFetched(t *testing.T) {
	w := newWorld(t)
	for name, test := range map[string]struct {
		kind           models.Kind
		needed, others string
	}{
		"me/my-whisper": {models.Recognizer, "config.json model-00001-of-00002.safetensors model-00002-of-00002.safetensors model.safetensors.index.json tokenizer.json", "model.fp32.safetensors pytorch_model.bin"},
		"me/sense":      {models.Recognizer, "model.int8.onnx tokens.txt", "model.onnx test_wavs/zh.wav"},
		"me/kokoro":     {models.Voice, "model.onnx voices.bin tokens.txt lexicon-zh.txt date-zh.fst", "model.int8.onnx espeak-ng-data/phontab"},
		"me/smart-turn": {models.TurnModel, "smart-turn-v3.2-cpu.onnx", "smart-turn-v3.1-cpu.onnx smart-turn-v3.2-gpu.onnx"},
		"me/silero-vad": {models.VAD, "onnx/model.onnx", "onnx/model_fp16.onnx config.json"},
	} {
		w.hub.repositories[name] = files{}
		for file := range strings.FieldsSeq(test.needed + " " + test.others) {
			w.hub.repositories[name][file] = []byte("x")
		}
		w.pull(name)
		for file := range w.hub.repositories[name] {
			if fetched := w.hub.asked(name+"/resolve/"+commit+"/"+file+" ") > 0; fetched != slices.Contains(strings.Fields(test.needed), file) {
				t.Errorf("%s: fetching %s = %v", name, file, fetched)
			}
		}
		if got := w.part(name).Kind; got != test.kind {
			t.Errorf("%s was taken for a %s", name, got)
		}
	}
}

func TestTheSpeechPartsCanBePulledAlone(t *testing.T) {
	w := newWorld(t)
	_, err := w.Resolve(models.Choice{HearOnly: true})
	wantError(t, err, "run `qwenaudio models pull hearing`")

	choice := w.withRealSpeech(models.Choice{Language: "en"})
	for _, name := range []string{models.HearingParts, models.SpeechParts} {
		result, err := w.PullNamed(t.Context(), name, choice, models.PullOptions{})
		must(t, err)
		spec := result.Kit.Speech
		if spec.Recognizer == "" || result.Kit.LLM != "" || (spec == spec.RecognizerOnly()) != (name == models.HearingParts) {
			t.Errorf("%s gave %+v", name, result.Kit)
		}
	}
	if w.hub.asked("Qwen")+w.library.asked("") > 0 {
		t.Errorf("it asked for an LLM: %q", w.hub.requests)
	}
	if kit, err := w.Resolve(models.Choice{HearOnly: true, Recognizer: choice.Recognizer}); err != nil || kit.Speech.Recognizer != choice.Recognizer {
		t.Errorf("with nothing else installed, Resolve = %+v, %v", kit, err)
	}
}
