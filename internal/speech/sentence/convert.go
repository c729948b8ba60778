package sentence

import (
	"errors"
	"fmt"
	"path/filepath"

	"qwenaudio/internal/speech/layers"
	"qwenaudio/internal/speech/onnx"
)

// dimensions are the parts of config.json that shape the network.
type dimensions struct {
	Family    string `json:"model_type"`
	Width     int    `json:"hidden_size"`
	Hidden    int    `json:"intermediate_size"`
	Layers    int    `json:"num_hidden_layers"`
	Heads     int    `json:"num_attention_heads"`
	Tokens    int    `json:"vocab_size"`
	Positions int    `json:"max_position_embeddings"`
	Types     int    `json:"type_vocab_size"`
}

func readDimensions(dir string) (d dimensions, err error) {
	if err := layers.ReadJSON(filepath.Join(dir, "config.json"), &d); err != nil {
		return d, err
	}
	if d.Family != "bert" {
		return d, fmt.Errorf("its config.json describes a %q model, not BERT", d.Family)
	}
	if min(d.Width, d.Hidden, d.Layers, d.Heads, d.Tokens, d.Positions, d.Types) <= 0 {
		return d, errors.New("its config.json lacks the sizes of the network")
	}
	return d, nil
}

// Convert writes safetensors in source to the folder target as an ONNX graph. A published graph needs nothing.
func Convert(source, target string) error {
	if published(source) != "" {
		return nil
	}
	sizes, err := readDimensions(source)
	if err != nil {
		return err
	}
	weights, err := layers.Open(source)
	if err != nil {
		return err
	}
	defer weights.Close()
	graph, err := onnx.Create(filepath.Join(target, graphFile))
	if err != nil {
		return err
	}
	n := &layers.Network{Graph: graph, Width: sizes.Width, Weights: weights}
	sizes.build(n)
	return errors.Join(n.Err, graph.Close())
}

func (d dimensions) build(n *layers.Network) {
	names := inputs()
	ids, mask, types := n.Input(names[0], onnx.Int64), n.Input(names[1], onnx.Int64), n.Input(names[2], onnx.Int64)
	positions := n.OpWith("CumSum", []onnx.Value{mask, n.Ints(1)}, onnx.Int("exclusive", 1)) // the mask is all ones
	x := n.Op("Sum",
		n.LookUp("embeddings.word_embeddings", d.Tokens, ids),
		n.LookUp("embeddings.position_embeddings", d.Positions, positions),
		n.LookUp("embeddings.token_type_embeddings", d.Types, types))
	x = n.Normalize(x, "embeddings.LayerNorm")
	for i := 0; i < d.Layers && n.Err == nil; i++ {
		layer := fmt.Sprint("encoder.layer.", i)
		project := func(x onnx.Value, name string) onnx.Value {
			return n.Linear(x, layer+".attention."+name, d.Width, d.Width)
		}
		attended := n.OpWith("com.microsoft.MultiHeadAttention",
			[]onnx.Value{project(x, "self.query"), project(x, "self.key"), project(x, "self.value")}, onnx.Int("num_heads", d.Heads))
		x = n.Normalize(n.Op("Add", x, project(attended, "output.dense")), layer+".attention.output.LayerNorm")
		wide := n.Op("Gelu", n.Linear(x, layer+".intermediate.dense", d.Width, d.Hidden))
		x = n.Normalize(n.Op("Add", x, n.Linear(wide, layer+".output.dense", d.Hidden, d.Width)), layer+".output.LayerNorm")
	}
	n.Output(output, x)
}
