package ollama

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"qwenaudio/internal/plain"
)

// inherited is what Ollama needs of the user's environment, by prefix: the
// loader, certificates, proxies and the choice of GPU. Keys and the settings of
// the user's own Ollama stay behind.
var inherited = []string{
	"PATH=", "TMPDIR=", "LD_LIBRARY_PATH=", "SSL_CERT_", "HTTPS_PROXY=", "NO_PROXY=",
	"CUDA_", "NVIDIA_", "HIP_", "HSA_", "ROCR_", "ROCM_", "GPU_DEVICE_ORDINAL=", "GGML_", "VK_", "JETSON_JETPACK=",
}

func (s *Server) environment(user []string) []string {
	kept := slices.DeleteFunc(user, func(entry string) bool {
		upper := strings.ToUpper(entry)
		return !slices.ContainsFunc(inherited, func(prefix string) bool { return strings.HasPrefix(upper, prefix) })
	})
	return append(kept,
		"HOME="+s.store.home(),
		"OLLAMA_MODELS="+s.store.models(),
		"OLLAMA_HOST="+s.address,
		"OLLAMA_CONTEXT_LENGTH="+strconv.Itoa(s.contextTokens),
		"OLLAMA_KEEP_ALIVE=-1",
		"OLLAMA_NO_CLOUD=1",
		"OLLAMA_NOPRUNE=1", // pruning at start would delete what a pull by another server has fetched so far
	)
}

// lastLine keeps the end of the server's output. Read it only after the server has exited.
type lastLine struct{ tail []byte }

const tailBytes = 2048

func (l *lastLine) Write(p []byte) (int, error) {
	l.tail = append(l.tail, p...)
	l.tail = l.tail[max(0, len(l.tail)-tailBytes):]
	return len(p), nil
}

// complaint is the last line, unless that is routine logging.
func (l *lastLine) complaint() string {
	text := bytes.TrimSpace(l.tail)
	line := string(text[bytes.LastIndexByte(text, '\n')+1:])
	if strings.Contains(line, "level=INFO") {
		return ""
	}
	return plain.Line(line)
}
