// Package whisper runs Whisper models as Hugging Face publishes them.
package whisper

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path/filepath"

	"qwenaudio/internal/safefile"
	"qwenaudio/internal/speech/layers"
	"qwenaudio/internal/speech/onnx"
)

// The files of a converted model.
const (
	encoderFile  = "encoder.onnx"
	decoderFile  = "decoder.onnx"
	manifestFile = "whisper.json"
)

// Sizes that every Whisper shares.
const (
	audioPositions = 1500 // 30 s
	textPositions  = 448
)

type manifest struct {
	Dimensions dimensions
	Vocabulary vocabulary
}

// Convert writes the model published in source to the folder target, as Load wants it.
func Convert(source, target string) error {
	sizes, err := readDimensions(source)
	if err != nil {
		return err
	}
	weights, err := layers.Open(source)
	if err != nil {
		return err
	}
	defer weights.Close()
	words, err := readVocabulary(source, sizes.Tokens)
	if err != nil {
		return err
	}
	for file, build := range map[string]func(*network){encoderFile: buildEncoder, decoderFile: buildDecoder} {
		graph, err := onnx.Create(filepath.Join(target, file))
		if err != nil {
			return err
		}
		n := &network{&layers.Network{Graph: graph, Width: sizes.Width, Weights: weights}, sizes}
		build(n)
		if err := errors.Join(n.Err, graph.Close()); err != nil {
			return err
		}
	}
	content, err := json.Marshal(manifest{sizes, words})
	if err != nil {
		return err
	}
	return safefile.Replace(filepath.Join(target, manifestFile), content)
}

// memoryNames are the encoder's outputs: for each decoder layer, the keys and values of the audio.
func (d dimensions) memoryNames() (names []string) {
	for layer := range d.DecoderLayers {
		names = append(names, fmt.Sprint("keys", layer), fmt.Sprint("values", layer))
	}
	return names
}

// buildEncoder takes a spectrogram and a window over it: see window.
func buildEncoder(n *network) {
	x := n.convolve(n.Input("mel", onnx.Float32), "encoder.conv1", n.sizes.Mels, 1)
	x = n.transpose(n.convolve(x, "encoder.conv2", n.Width, 2), 0, 2, 1)
	x = n.OpWith("Gather", []onnx.Value{x, n.Input("frames", onnx.Int64)}, onnx.Int("axis", 1))
	x = n.Op("Add", x, n.LookUp("encoder.embed_positions", audioPositions, n.Input("positions", onnx.Int64)))
	bias := n.Input("audioBias", onnx.Float32)
	for i := 0; i < n.sizes.EncoderLayers && n.Err == nil; i++ {
		layer := fmt.Sprint("encoder.layers.", i)
		self := layer + ".self_attn"
		h := n.Normalize(x, self+"_layer_norm")
		x = n.Op("Add", x, n.attend(h, n.project(h, self+".k"), n.project(h, self+".v"), bias, self, n.sizes.EncoderHeads))
		x = n.feedForward(x, layer, n.sizes.EncoderHidden)
	}
	x = n.Normalize(x, "encoder.layer_norm")
	byHead := n.Ints(1, -1, int64(n.sizes.DecoderHeads), int64(n.Width/n.sizes.DecoderHeads))
	for i, name := range n.sizes.memoryNames() {
		projected := n.project(x, fmt.Sprintf("decoder.layers.%d.encoder_attn.%c", i/2, "kv"[i%2]))
		n.Output(name, n.transpose(n.Op("Reshape", projected, byHead), 0, 2, 1, 3))
	}
}

// buildDecoder takes new tokens, and for those that "scored" picks gives the scores of the token to follow.
// "past" has a row for each earlier token, with its keys and values in all layers,
// and "present" gives the rows of the new ones. As a tensor cannot be empty, the
// first row of "past" is a dummy.
func buildDecoder(n *network) {
	x := n.Op("Add",
		n.LookUp("decoder.embed_tokens", n.sizes.Tokens, n.Input("tokens", onnx.Int64)),
		n.LookUp("decoder.embed_positions", textPositions, n.Input("positions", onnx.Int64)))
	past := n.Input("past", onnx.Float32)
	textBias, audioBias := n.Input("textBias", onnx.Float32), n.Input("audioBias", onnx.Float32)
	var present []onnx.Value
	extend := func(fresh onnx.Value) onnx.Value {
		from := int64(len(present) * n.Width)
		present = append(present, fresh)
		return n.concat(1, n.Op("Slice", past, n.Ints(1, from), n.Ints(math.MaxInt32, from+int64(n.Width)), n.Ints(1, 2)), fresh)
	}
	memory := n.sizes.memoryNames()
	for i := 0; i < n.sizes.DecoderLayers && n.Err == nil; i++ {
		layer := fmt.Sprint("decoder.layers.", i)
		self, cross := layer+".self_attn", layer+".encoder_attn"
		h := n.Normalize(x, self+"_layer_norm")
		x = n.Op("Add", x, n.attend(h, extend(n.project(h, self+".k")), extend(n.project(h, self+".v")), textBias, self, n.sizes.DecoderHeads))
		keys, values := n.Input(memory[2*i], onnx.Float32), n.Input(memory[2*i+1], onnx.Float32)
		x = n.Op("Add", x, n.attend(n.Normalize(x, cross+"_layer_norm"), keys, values, audioBias, cross, n.sizes.DecoderHeads))
		x = n.feedForward(x, layer, n.sizes.DecoderHidden)
	}
	output := "decoder.embed_tokens"
	if n.Weights.Has("proj_out.weight") {
		output = "proj_out"
	}
	x = n.OpWith("Gather", []onnx.Value{x, n.Input("scored", onnx.Int64)}, onnx.Int("axis", 1))
	n.Output("scores", n.Linear(n.Normalize(x, "decoder.layer_norm"), output, n.Width, n.sizes.Tokens))
	n.Output("present", n.concat(2, present...))
}
