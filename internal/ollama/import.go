package ollama

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

// quantization is applied to safetensors. On a small model, four bits are no faster.
const quantization = "q8_0"

type createRequest struct {
	Model      string            `json:"model"`
	Files      map[string]string `json:"files"`
	Quantize   string            `json:"quantize,omitempty"`
	Template   string            `json:"template,omitempty"`
	Parameters parameters        `json:"parameters"`
}

type parameters struct {
	Stop []string `json:"stop,omitempty"`
}

// Import makes a model of files in dir: one GGUF file, or safetensors with their
// configuration and tokenizer. It reports whether the model's chat format is
// known; if not, the model will continue text rather than answer.
func (s *Server) Import(ctx context.Context, model, dir string, files []string) (chats bool, err error) {
	request := createRequest{Model: model, Files: map[string]string{}}
	for _, name := range files {
		if request.Files[name], err = s.upload(ctx, filepath.Join(dir, name)); err != nil {
			return false, err
		}
		if strings.HasSuffix(name, ".safetensors") {
			request.Quantize = quantization
		}
	}
	request.Template, request.Parameters.Stop = translateTemplate(publishedTemplate(dir, files))
	if err := s.stream(ctx, "create", request, nil); err != nil {
		return false, err
	}
	var shown description
	err = s.call(ctx, "show", modelRequest{Model: model}, &shown)
	return shown.Template != "{{ .Prompt }}" || strings.Contains(shown.Modelfile, "\nRENDERER "), err
}

func (s *Server) upload(ctx context.Context, path string) (digest string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { _ = file.Close() })() // hashing gigabytes takes a while
	sum := sha256.New()
	size, err := io.Copy(sum, file)
	if err != nil {
		return "", s.blame(ctx, err)
	}
	digest = "sha256:" + hex.EncodeToString(sum.Sum(nil))
	if _, err := os.Stat(s.store.blob(digest)); err == nil {
		return digest, nil // Ollama would hang up on the upload
	}
	response, err := s.send(ctx, http.MethodPost, "blobs/"+digest, io.NewSectionReader(file, 0, size))
	if err != nil {
		return "", s.blame(ctx, err)
	}
	return digest, response.Body.Close()
}
