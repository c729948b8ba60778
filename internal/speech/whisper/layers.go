package whisper

import (
	"qwenaudio/internal/speech/layers"
	"qwenaudio/internal/speech/onnx"
)

type network struct {
	*layers.Network
	sizes dimensions
}

func (n *network) convolve(x onnx.Value, name string, channels, stride int) onnx.Value {
	inputs := []onnx.Value{x, n.Constant(name+".weight", n.Width, channels, 3), n.Constant(name+".bias", n.Width)}
	return n.Op("Gelu", n.OpWith("Conv", inputs, onnx.IntList("pads", 1, 1), onnx.IntList("strides", stride)))
}

func (n *network) project(x onnx.Value, name string) onnx.Value {
	return n.Linear(x, name+"_proj", n.Width, n.Width)
}

// attend is the attention block called name, for queries made from x.
func (n *network) attend(x, keys, values, bias onnx.Value, name string, heads int) onnx.Value {
	inputs := []onnx.Value{n.project(x, name+".q"), keys, values, "", "", bias}
	return n.project(n.OpWith("com.microsoft.MultiHeadAttention", inputs, onnx.Int("num_heads", heads)), name+".out")
}

func (n *network) feedForward(x onnx.Value, layer string, hidden int) onnx.Value {
	wide := n.Op("Gelu", n.Linear(n.Normalize(x, layer+".final_layer_norm"), layer+".fc1", n.Width, hidden))
	return n.Op("Add", x, n.Linear(wide, layer+".fc2", hidden, n.Width))
}

func (n *network) transpose(x onnx.Value, order ...int) onnx.Value {
	return n.OpWith("Transpose", []onnx.Value{x}, onnx.IntList("perm", order...))
}

func (n *network) concat(axis int, parts ...onnx.Value) onnx.Value {
	return n.OpWith("Concat", parts, onnx.Int("axis", axis))
}
