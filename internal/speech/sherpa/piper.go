package sherpa

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"unicode/utf8"

	"qwenaudio/internal/safefile"
	"qwenaudio/internal/speech/onnx"
)

// piperCard is the .onnx.json beside a Piper voice.
type piperCard struct {
	Audio struct {
		Rate int `json:"sample_rate"`
	}
	Espeak    struct{ Voice string }
	Inference struct {
		Noise      float32 `json:"noise_scale"`
		NoiseWidth float32 `json:"noise_w"`
		Length     float32 `json:"length_scale"`
	}
	PhonemeType  string           `json:"phoneme_type"`
	Phonemes     map[string][]int `json:"phoneme_id_map"`
	SpeakerCount int              `json:"num_speakers"`
	Speakers     map[string]int   `json:"speaker_id_map"`
}

func readPiperCard(voice string) (piperCard, error) {
	var card piperCard
	if err := readJSON(voice+".json", &card); err != nil {
		return card, err
	}
	if card.Audio.Rate <= 0 || len(card.Phonemes) == 0 {
		return card, errors.New("its .json file does not describe a Piper voice")
	}
	if kind := cmp.Or(card.PhonemeType, "espeak"); kind != "espeak" && kind != "PhonemeType.ESPEAK" {
		return card, fmt.Errorf("it takes %s phonemes, and only voices made for espeak-ng can be run", kind)
	}
	return card, nil
}

// PreparePiper checks the voice source, and writes to target what else it needs.
func PreparePiper(source, target string) error {
	card, err := readPiperCard(source)
	if err != nil {
		return err
	}
	if _, err := readMetadata(source); err != nil {
		return err
	}
	var tokens []byte
	for phoneme, ids := range card.Phonemes {
		// The library exits on any other entry, and espeak-ng never produces one.
		if utf8.RuneCountInString(phoneme) == 1 && phoneme != "\n" && len(ids) > 0 {
			tokens = fmt.Appendln(tokens, phoneme, ids[0])
		}
	}
	// An arena would keep for good what the longest sentence needed, and is no faster.
	settings := writeSettings(target, "GraphOptimizationLevel=0", "EnableCpuMemArena=0")
	return errors.Join(safefile.Replace(filepath.Join(target, "tokens.txt"), tokens), settings)
}

// piperModel is the voice's graph, optimised and labelled for sherpa-onnx. That
// takes the runtime, so it is made on the first load rather than by PreparePiper.
func piperModel(o VoiceOptions, card piperCard) (string, error) {
	path := filepath.Join(o.Prepared, "model.onnx")
	if exists(path) {
		return path, nil
	}
	model, err := onnx.Optimize(o.Source, o.Prepared)
	if err != nil {
		return "", err
	}
	return path, safefile.Replace(path, onnx.AppendMetadata(model, map[string]string{
		"model_type": "vits", "comment": "piper", "has_espeak": "1",
		"language": card.Espeak.Voice, "voice": card.Espeak.Voice,
		"n_speakers": strconv.Itoa(card.SpeakerCount), "sample_rate": strconv.Itoa(card.Audio.Rate),
	}))
}

// Piper loads a prepared Piper voice.
func (l *Library) Piper(o VoiceOptions) (*Voice, error) {
	card, err := readPiperCard(o.Source)
	if err != nil {
		return nil, err
	}
	speaker, err := findSpeaker(o.Speaker, card.Speakers, card.SpeakerCount)
	if err != nil {
		return nil, err
	}
	model, err := piperModel(o, card)
	if err != nil {
		return nil, err
	}
	var config voiceConfig
	vits := &config.vits
	vits.model, vits.tokens = cString(model), cString(filepath.Join(o.Prepared, "tokens.txt"))
	vits.espeakData = cString(o.EspeakData)
	vits.noise, vits.noiseWidth, vits.length = card.Inference.Noise, card.Inference.NoiseWidth, card.Inference.Length
	return l.voice(&config, o.Prepared, speaker)
}
