package ollama

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// Models publish their chat format in Jinja, which Ollama cannot run. It guesses
// the nearest of its own templates, and those have no tools. So ChatML, the
// format of Qwen and SmolLM, is written out here; other formats are left to it.
// The words around the tools are those that the models were trained on.
const (
	chatMLSystem = `{{ if or .System .Tools }}<|im_start|>system
{{ .System }}{{ if .Tools }}

# Tools

You may call one or more functions to assist with the user query.

You are provided with function signatures within <tools></tools> XML tags:
<tools>{{ range .Tools }}
{{ json . }}{{ end }}
</tools>

For each function call, return a json object with function name and arguments within <tool_call></tool_call> XML tags:
<tool_call>
{"name": <function-name>, "arguments": <args-json-object>}
</tool_call>{{ end }}<|im_end|>
{{ end }}`

	chatMLTurnsWithTools = `{{ range .Messages }}{{ if eq .Role "tool" }}<|im_start|>user
<tool_response>
{{ .Content }}
</tool_response><|im_end|>
{{ else if ne .Role "system" }}<|im_start|>{{ .Role }}
{{ .Content }}{{ if .ToolCalls }}{{ range .ToolCalls }}<tool_call>
{"name": "{{ .Function.Name }}", "arguments": {{ json .Function.Arguments }}}
</tool_call>{{ end }}{{ end }}<|im_end|>
{{ end }}{{ end }}`

	chatMLTurns = `{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}`

	chatMLAnswer = "<|im_start|>assistant\n"

	// An empty thought is how a model that can think is told to answer at once.
	noThinking = "<think>\n\n</think>\n\n"
)

// translateTemplate gives Ollama's template and stop words for a ChatML model, and nothing for another.
func translateTemplate(jinja string) (template string, stop []string) {
	if !strings.Contains(jinja, "<|im_start|>") || strings.Contains(jinja, "<|im_sep|>") {
		return "", nil
	}
	template = chatMLTurns
	if strings.Contains(jinja, "<tool_call>") {
		template = chatMLSystem + chatMLTurnsWithTools
	}
	template += chatMLAnswer
	if strings.Contains(jinja, "enable_thinking") {
		template += noThinking
	}
	return template, []string{"<|im_start|>", "<|im_end|>"}
}

// publishedTemplate finds a model's Jinja template. It is empty if there is none.
func publishedTemplate(dir string, files []string) string {
	for _, name := range files {
		if strings.HasSuffix(name, ".gguf") {
			return templateInGGUF(filepath.Join(dir, name))
		}
	}
	if jinja, err := os.ReadFile(filepath.Join(dir, "chat_template.jinja")); err == nil {
		return string(jinja)
	}
	var tokenizer struct {
		ChatTemplate any `json:"chat_template"` // a string, or a list of named ones
	}
	content, _ := os.ReadFile(filepath.Join(dir, "tokenizer_config.json"))
	_ = json.Unmarshal(content, &tokenizer)
	jinja, _ := tokenizer.ChatTemplate.(string)
	return jinja
}

// templateInGGUF looks for the template's key, followed by the type "string" and a length.
func templateInGGUF(path string) string {
	const metadataLimit = 32 << 20 // the vocabulary comes first
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	metadata, _ := io.ReadAll(io.LimitReader(file, metadataLimit))
	_, value, _ := bytes.Cut(metadata, []byte("tokenizer.chat_template\x08\x00\x00\x00"))
	if len(value) < 8 {
		return ""
	}
	length, text := binary.LittleEndian.Uint64(value), value[8:]
	return string(text[:min(length, uint64(len(text)))])
}
