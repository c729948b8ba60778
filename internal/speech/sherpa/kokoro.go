package sherpa

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"qwenaudio/internal/safefile"
)

const speakersFile = "speakers.txt"

func kokoroModel(dir string) string { return modelIn(dir, "model.onnx", "model.int8.onnx") }

// PrepareKokoro checks the Kokoro folder source, and writes to target what else it needs.
func PrepareKokoro(source, target string) error {
	if kokoroModel(source) == "" || !exists(filepath.Join(source, "voices.bin")) || !exists(filepath.Join(source, "tokens.txt")) {
		return errors.New("a voice is a Piper .onnx file, or a Kokoro folder with model.onnx, voices.bin and tokens.txt")
	}
	metadata, err := readMetadata(kokoroModel(source))
	if err != nil {
		return err
	}
	if metadata["model_type"] != "kokoro" {
		return errors.New("it is not a Kokoro model made for sherpa-onnx")
	}
	return errors.Join(safefile.Replace(filepath.Join(target, speakersFile), []byte(metadata["speaker_names"])), writeSettings(target))
}

// Kokoro loads a prepared Kokoro folder.
func (l *Library) Kokoro(o VoiceOptions) (*Voice, error) {
	speaker, err := kokoroSpeaker(o)
	if err != nil {
		return nil, err
	}
	// Each is a list of those files that the folder has.
	files := func(names ...string) *byte {
		for i, name := range names {
			names[i] = filepath.Join(o.Source, name)
		}
		return cString(strings.Join(slices.DeleteFunc(names, func(path string) bool { return !exists(path) }), ","))
	}
	var config voiceConfig
	kokoro := &config.kokoro
	kokoro.model, kokoro.voices, kokoro.tokens = cString(kokoroModel(o.Source)), files("voices.bin"), files("tokens.txt")
	kokoro.espeakData = cString(o.EspeakData)
	kokoro.lexicons = files("lexicon-us-en.txt", "lexicon-zh.txt")
	if o.Language == "zh" { // without these it reads digits in English
		config.rules = files("phone-zh.fst", "date-zh.fst", "number-zh.fst")
	}
	return l.voice(&config, o.Prepared, speaker)
}

func kokoroSpeaker(o VoiceOptions) (int, error) {
	list, err := os.ReadFile(filepath.Join(o.Prepared, speakersFile))
	if err != nil {
		return 0, err
	}
	ids := map[string]int{}
	names := strings.Split(string(list), ",")
	for id, name := range names {
		ids[name] = id
		if o.Language == "zh" && strings.HasPrefix(name, "z") { // a name's first letter is its language
			o.Speaker = cmp.Or(o.Speaker, name)
		}
	}
	return findSpeaker(o.Speaker, ids, len(names))
}
