package whisper

import (
	"errors"
	"fmt"
	"path/filepath"

	"qwenaudio/internal/speech/layers"
)

// dimensions are the parts of config.json that shape the network.
type dimensions struct {
	Family        string `json:"model_type"`
	Mels          int    `json:"num_mel_bins"`
	Width         int    `json:"d_model"`
	EncoderLayers int    `json:"encoder_layers"`
	EncoderHeads  int    `json:"encoder_attention_heads"`
	EncoderHidden int    `json:"encoder_ffn_dim"`
	DecoderLayers int    `json:"decoder_layers"`
	DecoderHeads  int    `json:"decoder_attention_heads"`
	DecoderHidden int    `json:"decoder_ffn_dim"`
	Tokens        int    `json:"vocab_size"`
}

func readDimensions(dir string) (dimensions, error) {
	var d dimensions
	if err := layers.ReadJSON(filepath.Join(dir, "config.json"), &d); err != nil {
		return d, err
	}
	if d.Family != "whisper" {
		return d, fmt.Errorf("its config.json describes a %q model, not Whisper", d.Family)
	}
	if min(d.Mels, d.Width, d.EncoderLayers, d.EncoderHeads, d.EncoderHidden, d.DecoderLayers, d.DecoderHeads, d.DecoderHidden, d.Tokens) <= 0 {
		return d, errors.New("its config.json lacks the sizes of the network")
	}
	return d, nil
}
