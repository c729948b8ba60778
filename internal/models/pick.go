package models

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"qwenaudio/internal/plain"
	"qwenaudio/internal/speech/sentence"
)

// A listing is the sorted paths of the files in a repository or folder.
type listing []string

// A selection is the files of a listing that a part needs.
type selection struct {
	kind  Kind
	files []string
	entry string // the file to load; empty means the folder
}

// pick selects the files for a kind of part. With no kind it guesses one from the
// files and the labels: a name and tags. target is the file that the user named, if any.
func (l listing) pick(kind Kind, target string, labels ...string) (selection, error) {
	if target != "" {
		if !slices.Contains(l, target) {
			return selection{}, fmt.Errorf("there is no file %q", target)
		}
		l = l.withoutRivalsOf(target)
	}
	if kind == "" {
		kind = l.guessKind(strings.ToLower(strings.Join(labels, " ")))
	}
	picked := selection{kind: kind}
	var err error
	switch kind {
	case Recognizer:
		picked.files, err = l.recognizer()
	case Voice:
		picked.files, picked.entry, err = l.voice()
	case LLM:
		picked.files, err = l.llm()
	case VAD:
		picked.entry, err = only(l.matching("*.onnx", "*/*.onnx"), "Silero .onnx file", "silero_vad.onnx", "model.onnx", "*/model.onnx")
		picked.files = []string{picked.entry}
	case TurnModel:
		picked.entry, err = only(l.matching("*.onnx"), "Smart Turn .onnx file", "*v3.2-cpu.onnx", "*cpu.onnx")
		picked.files = []string{picked.entry}
	case Embedder:
		picked.files, err = l.embedder()
	default:
		err = errors.New("it holds no model that the local voice runs: Whisper, SenseVoice, Piper, Kokoro, Silero, Smart Turn, a sentence embedder, or an LLM")
	}
	return picked, err
}

// withoutRivalsOf drops all weights but target and its fellow shards.
func (l listing) withoutRivalsOf(target string) listing {
	return slices.DeleteFunc(slices.Clone(l), func(name string) bool {
		switch path.Ext(name) {
		case ".onnx", ".gguf":
			return name != target
		case ".safetensors":
			return path.Ext(target) != ".safetensors"
		}
		return false
	})
}

func (l listing) guessKind(labels string) Kind {
	switch {
	case l.has("voices.bin") || l.piperVoices() != nil:
		return Voice
	case l.has("tokens.txt", "normalizer.json") || strings.Contains(labels, "whisper"):
		return Recognizer
	case l.has("sentence_bert_config.json"):
		return Embedder
	case l.has("*.gguf") || l.safetensors() != nil:
		return LLM
	case strings.Contains(labels, "smart-turn"):
		return TurnModel
	case strings.Contains(labels, "vad"):
		return VAD
	}
	return ""
}

func (l listing) recognizer() ([]string, error) {
	if weights := l.safetensors(); weights != nil && l.has("config.json") {
		return append(weights, l.matching("config.json", "generation_config.json", "tokenizer.json", "vocab.json", "added_tokens.json")...), nil
	}
	if !l.has("tokens.txt") {
		return nil, errors.New("it holds neither Whisper (model.safetensors and config.json) nor SenseVoice (model.onnx and tokens.txt)")
	}
	weights, err := only(l.matching("*.onnx"), "SenseVoice .onnx file", "model.int8.onnx", "model.onnx")
	return []string{weights, "tokens.txt"}, err
}

func (l listing) voice() (files []string, entry string, err error) {
	if l.has("voices.bin") {
		weights, err := only(l.matching("*.onnx"), "Kokoro .onnx file", "model.onnx", "model.int8.onnx")
		return append(l.matching("voices.bin", "tokens.txt", "lexicon*.txt", "*.fst"), weights), "", err
	}
	entry, err = only(l.piperVoices(), "Piper voice (an .onnx file with its .onnx.json)")
	return []string{entry, entry + ".json"}, entry, err
}

func (l listing) embedder() ([]string, error) {
	weights := l.safetensors()
	for _, graph := range slices.Backward(sentence.Graphs()) {
		if l.has(graph) {
			weights = []string{graph}
		}
	}
	if weights == nil || !l.has("config.json") || !l.has("tokenizer.json") {
		return nil, errors.New("it holds no sentence embedder (model.onnx or model.safetensors, with config.json and tokenizer.json)")
	}
	return append(weights, "config.json", "tokenizer.json"), nil
}

func (l listing) llm() ([]string, error) {
	if weights := l.safetensors(); weights != nil && l.has("config.json") {
		return append(weights, l.matching("config.json", "generation_config.json", "tokenizer.json", "tokenizer.model",
			"tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "chat_template.jinja")...), nil
	}
	whole := slices.DeleteFunc(l.matching("*.gguf"), func(name string) bool {
		return strings.Contains(name, "mmproj") || strings.Contains(name, "-of-0") // for pictures; a shard
	})
	weights, err := only(whole, "LLM (model.safetensors with config.json, or a .gguf file in one piece)", "*q4_k_m*", "*q8_0*")
	return []string{weights}, err
}

func (l listing) safetensors() []string {
	if l.has("model.safetensors") {
		return []string{"model.safetensors"}
	}
	if shards := l.matching("model-*.safetensors"); shards != nil {
		return append(shards, l.matching("model.safetensors.index.json")...)
	}
	return nil
}

func (l listing) piperVoices() (voices listing) {
	for _, name := range l {
		if _, described := slices.BinarySearch(l, name+".json"); described && path.Ext(name) == ".onnx" {
			voices = append(voices, name)
		}
	}
	return voices
}

func (l listing) has(patterns ...string) bool { return l.matching(patterns...) != nil }

// matching takes patterns in lower case.
func (l listing) matching(patterns ...string) (found listing) {
	for _, name := range l {
		if slices.ContainsFunc(patterns, func(pattern string) bool {
			matches, _ := path.Match(pattern, strings.ToLower(name))
			return matches
		}) {
			found = append(found, name)
		}
	}
	return found
}

// only chooses among candidates: by the first pattern that fits one, or else the only one.
func only(candidates listing, what string, preferred ...string) (string, error) {
	for _, pattern := range preferred {
		if found := candidates.matching(pattern); len(found) == 1 {
			return found[0], nil
		}
	}
	switch len(candidates) {
	case 0:
		return "", fmt.Errorf("it holds no %s", what)
	case 1:
		return candidates[0], nil
	}
	return "", fmt.Errorf("it holds %d models: add the path of one to the name, such as /%s", len(candidates), plain.Line(candidates[0]))
}

// pickLocal selects from the user's folder, or from the folder of the user's file.
func pickLocal(m model) (dir string, picked selection, err error) {
	dir, target := m.Source, ""
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		dir, target = filepath.Split(dir)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", selection{}, err
	}
	var names listing
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	for _, graph := range sentence.Graphs() {
		if _, err := os.Stat(filepath.Join(dir, graph)); err == nil && m.Kind == Embedder {
			names = append(names, graph)
		}
	}
	if picked, err = names.pick(m.Kind, target, filepath.Base(m.Source)); err != nil {
		err = fmt.Errorf("%q: %w", m.Source, err)
	}
	return dir, picked, err
}
