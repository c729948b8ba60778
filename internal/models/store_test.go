package models_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"qwenaudio/internal/models"
	"qwenaudio/internal/models/machine"
	"qwenaudio/internal/speech"
	"qwenaudio/internal/testkit/tiny"
)

func TestOffersSuitTheMachineAndLanguage(t *testing.T) {
	const gb = 1 << 30
	w := newWorld(t)
	for _, test := range []struct {
		choice      models.Choice
		machine     machine.Machine
		sets, voice string
	}{
		{models.Choice{Language: "en"}, machine.Machine{Cores: 8, Memory: 16 * gb}, "small tiny standard", "en_US-ljspeech-medium"},
		{models.Choice{Language: "en"}, machine.Machine{Cores: 16, Memory: 32 * gb}, "standard small tiny", "en_US-ljspeech-medium"},
		{models.Choice{Language: "de"}, machine.Machine{Cores: 4, Memory: 16 * gb, GPU: machine.NVIDIA}, "standard small tiny", "de_DE-thorsten-medium"},
		{models.Choice{Language: "xx"}, machine.Machine{Cores: 8, Memory: 8 * gb, GPU: machine.Apple}, "small tiny standard", "en_US-ljspeech-medium"},
		{models.Choice{}, machine.Machine{Cores: 4, Memory: 2 * gb}, "tiny small standard", "en_US-ljspeech-medium"},
		{models.Choice{Language: "zh"}, machine.Machine{Cores: 8, Memory: 16 * gb, GPU: machine.Apple}, "standard-zh small-zh tiny", "kokoro"},
		{models.Choice{Language: "zh"}, machine.Machine{Cores: 4, Memory: 8 * gb}, "small-zh tiny standard-zh", "zh_CN-huayan-medium"},
		{models.Choice{Set: "tiny", Language: "de"}, machine.Machine{Cores: 4, Memory: 8 * gb}, "tiny small standard", "en_US-ljspeech-medium"},
	} {
		w.on(test.machine)
		offers := w.Offers(test.choice)
		var sets []string
		for _, offer := range offers {
			sets = append(sets, offer.Set)
			if offer.Download == 0 || offer.Installed || offer.Trial != (offer.Set == "tiny") {
				t.Errorf("offered %+v", offer)
			}
		}
		hasVoice := slices.ContainsFunc(offers[0].Parts, func(p models.Part) bool { return p.Name == test.voice })
		if strings.Join(sets, " ") != test.sets || !hasVoice || offers[0].Recommended != (test.choice.Set == "") {
			t.Errorf("%+v on %+v: %v, the first being %+v", test.choice, test.machine, sets, offers[0])
		}
	}
}

func TestTheCatalogGivesEverySizeAndLicence(t *testing.T) {
	w := newWorld(t)
	for _, offer := range w.List(models.Choice{}).Sets {
		if len(offer.Parts) != 9 {
			t.Errorf("%s has the parts %+v", offer.Set, offer.Parts)
		}
		for _, part := range offer.Parts {
			if part.Licence == "" || part.Size == 0 && !part.Installed {
				t.Errorf("%s has %+v", offer.Set, part)
			}
		}
	}
}

func TestResolveNamesABadSetting(t *testing.T) {
	w := newWorld(t)
	for words, choice := range map[string]models.Choice{
		`no set of models called "huge": choose standard, small`:            {Set: "huge"},
		`"kokoro" cannot be the recognizer`:                                 {Recognizer: "kokoro"},
		`there is no voice called "alice"`:                                  {Voice: "alice"},
		"cannot use the voice: open /no/such.onnx":                          {Voice: "/no/such.onnx"},
		"neither Whisper":                                                   {Recognizer: t.TempDir()},
		"smollm2-135m, en_US-john-medium): run `qwenaudio models pull tiny": {Set: "tiny", Voice: "en_US-john-medium"},
	} {
		_, err := w.Resolve(choice)
		wantError(t, err, words)
	}
}

func TestLocalSpeechAndAnEndpointNeedNoDownload(t *testing.T) {
	w := newWorld(t)
	voice, vad := folderOf(t, piperVoice()), filepath.Join(folderOf(t, files{"mine.onnx": nil, "model.onnx": nil}), "mine.onnx")
	t.Setenv("HOME", folderOf(t, files{"model.onnx": nil, "tokens.txt": nil}))
	choice := models.Choice{Language: "zh", Set: "small-zh", Recognizer: "~", Voice: voice, Speaker: "3", VAD: vad, LLM: "any name at all", ExternalLLM: true}
	kit, err := w.Resolve(choice)
	must(t, err)
	if s := kit.Speech; s.Voice != filepath.Join(voice, "voice.onnx") || s.VAD != vad || s.Speaker != "3" || s.Language != "zh" || kit.Ollama.Binary != "" {
		t.Errorf("got %+v", kit)
	}
	_, err = w.Remove(t.Context(), voice, choice)
	wantError(t, err, "nothing outside it is ever removed")
	_, err = w.Resolve(choice)
	must(t, err)
}

func TestRemovingASetKeepsWhatAnotherNeeds(t *testing.T) {
	w := newWorld(t)
	const ljspeech = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
	w.hub.repositories = map[string]files{
		smolLM:                    miniLlama("<|im_start|>"),
		"unsloth/Qwen3-1.7B-GGUF": {"Qwen3-1.7B-Q4_K_M.gguf": miniGGUF(t)},
		"openai/whisper-base":     {"model.safetensors": nil, "config.json": nil},
		"rhasspy/piper-voices":    {ljspeech: nil, ljspeech + ".json": nil},
	}
	for _, part := range []string{"openai/whisper-base", "en_US-ljspeech-medium", "smollm2-135m", "qwen3-1.7b"} {
		w.pull(part)
	}
	if kit, err := w.Resolve(models.Choice{Set: "small"}); err != nil || kit.Speech.Language != "en" || w.library.asked("") > 0 {
		t.Fatalf("Resolve = %+v, %v; the library was asked %q", kit, err, w.library.requests)
	}
	removal, err := w.Remove(t.Context(), "small", models.Choice{})
	if err != nil || !slices.Equal(removal.Removed, []string{"qwen3-1.7b"}) || !slices.Equal(removal.Kept, []string{"whisper-base", "en_US-ljspeech-medium"}) {
		t.Errorf("Remove = %+v, %v", removal, err)
	}
	if kit, err := w.Resolve(models.Choice{}); err != nil || kit.Set != "tiny" || !w.part("smollm2-135m").InUse {
		t.Errorf("then Resolve = %+v, %v", kit, err)
	}
	for _, name := range []string{"tiny", "sherpa-onnx"} {
		_, err = w.Remove(t.Context(), name, models.Choice{})
		must(t, err)
	}
	for _, pattern := range []string{"parts/*", "downloads/*", "ollama/models/blobs/*", "engines/sherpa*"} {
		if left, _ := filepath.Glob(filepath.Join(w.Dir(), pattern)); left != nil {
			t.Errorf("it left %q", left)
		}
	}
}

func TestRemovingAVoiceTakesItsConversionAlong(t *testing.T) {
	w, spec := newWorld(t), tiny.Kit(t).Speech
	voice := files{}
	for _, suffix := range []string{"", ".json"} {
		content, err := os.ReadFile(spec.Voice + suffix)
		must(t, err)
		voice["copy.onnx"+suffix] = content
	}
	w.hub.repositories["me/voice"] = voice
	w.pull("me/voice")
	kit, err := w.Resolve(models.Choice{Recognizer: spec.Recognizer, Voice: "me/voice", ExternalLLM: true})
	must(t, err)
	// Lend it the recognizer's conversion, which is slow to make.
	must(t, speech.Prepare(spec))
	must(t, os.Mkdir(kit.Speech.CacheDir, 0o700))
	lent, _ := filepath.Glob(filepath.Join(spec.CacheDir, "whisper-base*"))
	for _, path := range lent {
		must(t, os.Symlink(path, filepath.Join(kit.Speech.CacheDir, filepath.Base(path))))
	}
	must(t, speech.Prepare(kit.Speech))

	removal, err := w.Remove(t.Context(), "me/voice", models.Choice{})
	left, _ := filepath.Glob(filepath.Join(kit.Speech.CacheDir, "[^.]*"))
	if err != nil || len(left) != len(lent) || removal.Freed < int64(len(voice["copy.onnx"])) {
		t.Errorf("Remove = %+v, %v, and left %q", removal, err, left)
	}
}
