// Package layers turns published safetensors into the layers of an ONNX graph.
package layers

import (
	"encoding/binary"
	"math"

	"github.com/x448/float16"

	"qwenaudio/internal/speech/onnx"
)

// weightLimit keeps weights to seven bits, with which AVX2's 8-bit multiply-add cannot saturate.
const weightLimit = 63

// A Network adds layers to a graph, with the weights of a checkpoint.
// After an error it adds nothing that matters, and Err holds the cause.
type Network struct {
	*onnx.Graph
	Width   int
	Weights *Checkpoint
	Err     error
}

// Read returns a tensor, which must have this shape.
func (n *Network) Read(name string, shape ...int) (values []float32) {
	if n.Err == nil {
		values, n.Err = n.Weights.floats(name, shape...)
	}
	return values
}

// Constant adds a tensor as it is.
func (n *Network) Constant(name string, shape ...int) onnx.Value {
	return n.Floats(n.Read(name, shape...), shape...)
}

// LookUp picks rows of a table, which is kept in half precision.
func (n *Network) LookUp(name string, rows int, indices onnx.Value) onnx.Value {
	values := n.Read(name+".weight", rows, n.Width)
	data := make([]byte, 0, 2*len(values))
	for _, value := range values {
		data = binary.LittleEndian.AppendUint16(data, float16.Fromfloat32(value).Bits())
	}
	picked := n.Op("Gather", n.Tensor(onnx.Float16, data, rows, n.Width), indices)
	return n.OpWith("Cast", []onnx.Value{picked}, onnx.Int("to", int(onnx.Float32)))
}

// Normalize is a layer normalisation.
func (n *Network) Normalize(x onnx.Value, name string) onnx.Value {
	return n.Op("LayerNormalization", x, n.Constant(name+".weight", n.Width), n.Constant(name+".bias", n.Width))
}

// Linear is a dense layer, with its weights made small integers.
func (n *Network) Linear(x onnx.Value, name string, in, out int) onnx.Value {
	weights, scales := quantize(n.Read(name+".weight", out, in), in)
	inputs := []onnx.Value{x, n.Tensor(onnx.Int8, weights, in, out), n.Floats(scales, out)}
	if n.Weights.Has(name + ".bias") {
		inputs = append(inputs, "", n.Constant(name+".bias", out))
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
