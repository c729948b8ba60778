package ollama_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/cpu"

	"qwenaudio/internal/llm"
	"qwenaudio/internal/ollama"
	"qwenaudio/internal/proc"
	"qwenaudio/internal/testkit/tiny"
)

func start(t *testing.T, options ollama.Options) *ollama.Server {
	t.Helper()
	server, err := ollama.Start(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	return server
}

// script returns options that run a shell script in Ollama's place.
func script(t *testing.T, body string) ollama.Options {
	t.Helper()
	path := filepath.Join(t.TempDir(), "ollama")
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	return ollama.Options{Binary: path, Store: t.TempDir()}
}

func TestTinyAnswersAndLeavesNoSecretInTheLog(t *testing.T) {
	kit := tiny.Kit(t)
	t.Setenv("HTTPS_PROXY", "http://me:swordfish@127.0.0.1:1")
	t.Setenv("OLLAMA_DEBUG", "2") // would log prompts
	var log bytes.Buffer
	kit.Ollama.Log, kit.Ollama.ContextTokens = &log, 6000
	server := start(t, kit.Ollama)

	info, err := server.Load(t.Context(), kit.LLM)
	if want := (ollama.ModelInfo{ContextTokens: 6000}); err != nil || info != want {
		t.Fatalf("Load = %+v, %v; want %+v", info, err, want)
	}
	reply, err := llm.Endpoint{BaseURL: server.BaseURL(), Model: kit.LLM}.Stream(t.Context(), llm.Request{MaxTokens: 12, Temperature: 0.01, Messages: []llm.Message{
		{Role: llm.System, Text: "Answer in one short sentence."}, {Role: llm.User, Text: "What is the capital of France?"},
	}}, nil)
	if err != nil || !strings.Contains(reply.Text, "Paris") || strings.Contains(reply.Text, "<|") {
		t.Errorf("the answer is %q, %v", reply.Text, err)
	}

	server.Close()
	if proc.Alive(server.PID()) {
		t.Error("the server outlives Close")
	}
	for _, private := range []string{"swordfish", "France"} {
		if strings.Contains(log.String(), private) {
			t.Errorf("the log holds %q", private)
		}
	}
	if runtime.GOOS == "linux" && cpu.X86.HasAVX2 && !strings.Contains(log.String(), "AVX2=1") {
		t.Errorf("the processor has AVX2 and Ollama does not use it:\n%s", &log)
	}
}

func TestLoadSaysWhatWentWrong(t *testing.T) {
	server := start(t, tiny.Kit(t).Ollama)
	if _, err := server.Load(t.Context(), "absent"); err == nil || !strings.Contains(err.Error(), "'absent' not found") {
		t.Errorf("loading a model that is not there: %v", err)
	}
	if err := server.Err(); err != nil {
		t.Errorf("Err of a running server = %v", err)
	}
	if err := syscall.Kill(server.PID(), syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	<-server.Done()
	if _, err := server.Load(t.Context(), "any"); err == nil || !strings.Contains(err.Error(), "stopped (signal: killed)") {
		t.Errorf("loading after its death: %v", err)
	}
}

func TestStartQuotesAServerThatDies(t *testing.T) {
	_, err := ollama.Start(t.Context(), script(t, `printf 'libfoo.so: \033[31mnot found\n\n' >&2; exit 127`))
	if want := "the Ollama server stopped (exit status 127): libfoo.so: [31mnot found"; err == nil || err.Error() != want {
		t.Errorf("Start = %v, want %s", err, want)
	}
}

func TestStartRefusesAStoreThatOllamaMisreads(t *testing.T) {
	options := script(t, "")
	options.Store = filepath.Join(options.Store, "[old]")
	if _, err := ollama.Start(t.Context(), options); err == nil || !strings.Contains(err.Error(), "set QWEN_AUDIO_MODEL_DIR") {
		t.Errorf("Start = %v", err)
	}
}

func TestStartCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := ollama.Start(ctx, script(t, "exec sleep 600")); !errors.Is(err, context.Canceled) {
		t.Errorf("Start = %v", err)
	}
}

func TestTheServerGetsItsOwnEnvironment(t *testing.T) {
	for name, value := range map[string]string{"HF_TOKEN": "secret", "OLLAMA_ORIGINS": "secret", "CUDA_VISIBLE_DEVICES": "1", "https_proxy": "http://127.0.0.1:1"} {
		t.Setenv(name, value)
	}
	var env bytes.Buffer
	options := script(t, "env >&2")
	options.Log = &env
	_, _ = ollama.Start(t.Context(), options)
	for _, want := range []string{"CUDA_VISIBLE_DEVICES=1", "https_proxy=", "HOME=" + options.Store, "OLLAMA_HOST=127.0.0.1:", "OLLAMA_NO_CLOUD=1", "OLLAMA_CONTEXT_LENGTH=8192"} {
		if !strings.Contains(env.String(), want) {
			t.Errorf("it lacks %s", want)
		}
	}
	if strings.Contains(env.String(), "secret") {
		t.Errorf("the user's settings got through:\n%s", &env)
	}
}

func TestParseName(t *testing.T) {
	for text, want := range map[string]string{
		"qwen3":                  "qwen3:latest",
		"qwen3:1.7b":             "qwen3:1.7b",
		"me/mine:v1":             "registry.ollama.ai/me/mine:v1",
		"hf.co/me/mine:Q4_K_M":   "hf.co/me/mine:Q4_K_M",
		"http://box:5000/me/llm": "box:5000/me/llm:latest",
		"../../x:y":              "",
		"a b":                    "",
		"a:..":                   "",
		"":                       "",
	} {
		name, err := ollama.ParseName(text, ollama.Library)
		if (err != nil) != (want == "") || err == nil && name.String() != want {
			t.Errorf("ParseName(%q) = %v, %v; want %q", text, name, err, want)
		}
	}
}
