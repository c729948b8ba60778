package whisper

import (
	"encoding/binary"
	"math"

	"github.com/x448/float16"

	"qwenaudio/internal/speech/onnx"
)

// weightLimit keeps weights to seven bits, with which AVX2's 8-bit multiply-add cannot saturate.
const weightLimit = 63

// A network adds layers to a graph, with the weights of a checkpoint.
// After an error it adds nothing that matters, and err holds the cause.
type network struct {
	*onnx.Graph
	dimensions
	weights *checkpoint
	err     error
}

func (n *network) read(name string, shape ...int) (values []float32) {
	if n.err == nil {
		values, n.err = n.weights.floats(name, shape...)
	}
	return values
}

func (n *network) constant(name string, shape ...int) onnx.Value {
	return n.Floats(n.read(name, shape...), shape...)
}

// lookUp picks rows of a table. Half precision is what Whisper was trained in.
func (n *network) lookUp(name string, rows int, indices onnx.Value) onnx.Value {
	values := n.read(name+".weight", rows, n.Width)
	data := make([]byte, 0, 2*len(values))
	for _, value := range values {
		data = binary.LittleEndian.AppendUint16(data, float16.Fromfloat32(value).Bits())
	}
	picked := n.Op("Gather", n.Tensor(onnx.Float16, data, rows, n.Width), indices)
	return n.OpWith("Cast", []onnx.Value{picked}, onnx.Int("to", int(onnx.Float32)))
}

func (n *network) convolve(x onnx.Value, name string, channels, stride int) onnx.Value {
	inputs := []onnx.Value{x, n.constant(name+".weight", n.Width, channels, 3), n.constant(name+".bias", n.Width)}
	return n.Op("Gelu", n.OpWith("Conv", inputs, onnx.IntList("pads", 1, 1), onnx.IntList("strides", stride)))
}

func (n *network) normalize(x onnx.Value, name string) onnx.Value {
	return n.Op("LayerNormalization", x, n.constant(name+".weight", n.Width), n.constant(name+".bias", n.Width))
}

func (n *network) linear(x onnx.Value, name string, in, out int) onnx.Value {
	weights, scales := quantize(n.read(name+".weight", out, in), in)
	inputs := []onnx.Value{x, n.Tensor(onnx.Int8, weights, in, out), n.Floats(scales, out)}
	if _, biased := n.weights.tensors[name+".bias"]; biased {
		inputs = append(inputs, "", n.constant(name+".bias", out))
	}
	return n.Op("com.microsoft.DynamicQuantizeMatMul", inputs...)
}

// quantize transposes rows of this length into small integers, with a scale for each row.
func quantize(matrix []float32, length int) (integers []byte, scales []float32) {
	integers, scales = make([]byte, len(matrix)), make([]float32, len(matrix)/length)
	for r := range scales {
		row := matrix[r*length:][:length]
		peak := float32(1e-12)
		for _, value := range row {
			peak = max(peak, value, -value)
		}
		scales[r] = peak / weightLimit
		for c, value := range row {
			integers[c*len(scales)+r] = byte(int8(math.RoundToEven(float64(value / scales[r]))))
		}
	}
	return integers, scales
}

func (n *network) project(x onnx.Value, name string) onnx.Value {
	return n.linear(x, name+"_proj", n.Width, n.Width)
}

// attend is the attention block called name, for queries made from x.
func (n *network) attend(x, keys, values, bias onnx.Value, name string, heads int) onnx.Value {
	inputs := []onnx.Value{n.project(x, name+".q"), keys, values, "", "", bias}
	return n.project(n.OpWith("com.microsoft.MultiHeadAttention", inputs, onnx.Int("num_heads", heads)), name+".out")
}

func (n *network) feedForward(x onnx.Value, layer string, hidden int) onnx.Value {
	wide := n.Op("Gelu", n.linear(n.normalize(x, layer+".final_layer_norm"), layer+".fc1", n.Width, hidden))
	return n.Op("Add", x, n.linear(wide, layer+".fc2", hidden, n.Width))
}

func (n *network) transpose(x onnx.Value, order ...int) onnx.Value {
	return n.OpWith("Transpose", []onnx.Value{x}, onnx.IntList("perm", order...))
}

func (n *network) concat(axis int, parts ...onnx.Value) onnx.Value {
	return n.OpWith("Concat", parts, onnx.Int("axis", axis))
}

// slice takes x[from:to] along an axis.
func (n *network) slice(x onnx.Value, axis, from, to int) onnx.Value {
	return n.Op("Slice", x, n.Ints(int64(from)), n.Ints(int64(to)), n.Ints(int64(axis)))
}
