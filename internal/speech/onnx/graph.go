// Package onnx writes ONNX graphs and runs them on ONNX Runtime.
package onnx

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"qwenaudio/internal/safefile"
)

// A Type is the element type of a tensor.
type Type int64

// The element types, numbered as in onnx.proto.
const (
	Float32 Type = 1
	Int8    Type = 3
	Int64   Type = 7
	Float16 Type = 10
)

const (
	irVersion       = 9
	standardOpset   = 20
	microsoftDomain = "com.microsoft"

	// Larger tensors go to a file of their own, which the runtime maps instead of parsing.
	inlineLimit   = 1 << 14
	fileAlignment = 1 << 14 // the largest page size among our targets
)

// A Value names a tensor in a graph. The empty Value skips an optional input.
type Value string

// A Graph is a model being written. Its first error is reported by Close.
type Graph struct {
	path    string
	body    message
	values  int
	file    *os.File
	weights *bufio.Writer
	written int
}

// Create begins the model at path. Its weights go to a file beside it.
func Create(path string) (*Graph, error) {
	file, err := os.OpenFile(path+".data", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, safefile.FileMode)
	if err != nil {
		return nil, err
	}
	return &Graph{path: path, body: message{}.text(graphName, "main"), file: file, weights: bufio.NewWriter(file)}, nil
}

// Close writes the model out.
func (g *Graph) Close() error {
	model := message{}.number(modelIRVersion, irVersion).nested(modelGraph, g.body).
		nested(modelOpset, message{}.number(opsetVersion, standardOpset)).
		nested(modelOpset, message{}.text(opsetDomain, microsoftDomain).number(opsetVersion, 1))
	return errors.Join(g.weights.Flush(), g.file.Sync(), g.file.Close(), safefile.Replace(g.path, model))
}

// Input declares an input of any shape.
func (g *Graph) Input(name string, element Type) Value {
	g.body = g.body.nested(graphInput, valueInfo(name, element))
	return Value(name)
}

// Output publishes a value of floats under a name.
func (g *Graph) Output(name string, value Value) {
	g.node("Identity", []Value{value}, Value(name), nil)
	g.body = g.body.nested(graphOutput, valueInfo(name, Float32))
}

func valueInfo(name string, element Type) message {
	tensor := message{}.number(tensorTypeElement, int64(element))
	return message{}.text(valueName, name).nested(valueType, message{}.nested(typeTensor, tensor))
}

// Op applies an operator. One of the runtime's own is named "com.microsoft.Name".
func (g *Graph) Op(operator string, inputs ...Value) Value {
	return g.OpWith(operator, inputs)
}

// OpWith is Op with attributes.
func (g *Graph) OpWith(operator string, inputs []Value, attributes ...Attribute) Value {
	output := g.newValue()
	g.node(operator, inputs, output, attributes)
	return output
}

func (g *Graph) node(operator string, inputs []Value, output Value, attributes []Attribute) {
	node := message{}.text(nodeOutput, string(output))
	if name, found := strings.CutPrefix(operator, microsoftDomain+"."); found {
		node, operator = node.text(nodeDomain, microsoftDomain), name
	}
	node = node.text(nodeOperator, operator)
	for _, input := range inputs {
		node = node.text(nodeInput, string(input))
	}
	for _, attribute := range attributes {
		node = node.nested(nodeAttribute, message(attribute))
	}
	g.body = g.body.nested(graphNode, node)
}

func (g *Graph) newValue() Value {
	g.values++
	return Value(fmt.Sprint("v", g.values))
}

// Floats adds a constant.
func (g *Graph) Floats(values []float32, shape ...int) Value {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return g.Tensor(Float32, data, shape...)
}

// Ints adds a constant list.
func (g *Graph) Ints(values ...int64) Value {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return g.Tensor(Int64, data, len(values))
}

// Tensor adds a constant from its little-endian bytes.
func (g *Graph) Tensor(element Type, data []byte, shape ...int) Value {
	value := g.newValue()
	tensor := message{}.text(tensorName, string(value)).number(tensorElement, int64(element))
	for _, size := range shape {
		tensor = tensor.number(tensorDims, int64(size))
	}
	if len(data) <= inlineLimit {
		tensor = tensor.nested(tensorRaw, data)
	} else {
		tensor = tensor.number(tensorLocation, locationExternal).
			nested(tensorExternal, entry("location", filepath.Base(g.file.Name()))).
			nested(tensorExternal, entry("offset", strconv.Itoa(g.written))).
			nested(tensorExternal, entry("length", strconv.Itoa(len(data))))
		g.store(data)
	}
	g.body = g.body.nested(graphInitializer, tensor)
	return value
}

func (g *Graph) store(data []byte) {
	padding := make([]byte, -len(data)&(fileAlignment-1))
	_, _ = g.weights.Write(data) // the writer keeps its error for Flush
	_, _ = g.weights.Write(padding)
	g.written += len(data) + len(padding)
}

// An Attribute configures an operator.
type Attribute message

// Int is an attribute that holds one number.
func Int(name string, value int) Attribute {
	return Attribute(message{}.text(attributeName, name).number(attributeKind, kindInt).number(attributeInt, int64(value)))
}

// IntList is an attribute that holds several.
func IntList(name string, values ...int) Attribute {
	attribute := message{}.text(attributeName, name).number(attributeKind, kindInts)
	for _, value := range values {
		attribute = attribute.number(attributeInts, int64(value))
	}
	return Attribute(attribute)
}
