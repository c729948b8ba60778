package ollama

import (
	"bytes"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"qwenaudio/internal/plain"
	"qwenaudio/internal/transport"
)

// inherited is what Ollama needs of the user's environment, by prefix: the
// loader, certificates, proxies and the choice of GPU. Keys and the settings of
// the user's own Ollama stay behind.
var inherited = []string{
	"PATH=", "TMPDIR=", "LD_LIBRARY_PATH=", "SSL_CERT_", "HTTPS_PROXY=", "NO_PROXY=",
	"CUDA_", "NVIDIA_", "HIP_", "HSA_", "ROCR_", "ROCM_", "GPU_DEVICE_ORDINAL=", "GGML_", "VK_", "JETSON_JETPACK=",
}

func (s *Server) environment() []string {
	kept := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		upper := strings.ToUpper(entry)
		return !slices.ContainsFunc(inherited, func(prefix string) bool { return strings.HasPrefix(upper, prefix) })
	})
	if authorities := os.Getenv(transport.CAFileVariable); authorities != "" {
		kept = append(kept, "SSL_CERT_FILE="+authorities) // Go still reads the system's folder of them too
	}
	return append(kept,
		"HOME="+s.store.home(), "USERPROFILE="+s.store.home(),
		"OLLAMA_MODELS="+s.store.models(),
		"OLLAMA_HOST="+s.address,
		"OLLAMA_CONTEXT_LENGTH="+strconv.Itoa(s.contextTokens),
		"OLLAMA_KEEP_ALIVE=-1",
		"OLLAMA_NO_CLOUD=1",
		"OLLAMA_NOPRUNE=1", // pruning at start would delete what a pull by another server has fetched so far
	)
}

// output passes the server's lines on to a log, and keeps the last one.
type output struct {
	log     io.Writer
	pending []byte
	last    string // read it only after the server has exited
}

func (o *output) Write(p []byte) (int, error) {
	o.pending = append(o.pending, p...)
	whole := bytes.LastIndexByte(o.pending, '\n') + 1
	for line := range bytes.Lines(o.pending[:whole]) {
		// That one lists the environment, with any password in a proxy's address.
		if len(bytes.TrimSpace(line)) > 0 && !bytes.Contains(line, []byte(`msg="server config"`)) {
			o.last = string(line)
			_, _ = o.log.Write(line) // a full log must not stop the server
		}
	}
	o.pending = o.pending[whole:]
	return len(p), nil
}

// complaint is the last line, unless that is routine logging.
func (o *output) complaint() string {
	if strings.Contains(o.last, "level=INFO") {
		return ""
	}
	return plain.Line(o.last)
}
