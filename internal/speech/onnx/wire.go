package onnx

import (
	"errors"
	"maps"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// Field numbers and enumerations of onnx.proto.
const (
	modelIRVersion, modelGraph, modelOpset, modelMetadata           = 1, 7, 8, 14
	opsetDomain, opsetVersion                                       = 1, 2
	entryKey, entryValue                                            = 1, 2
	graphNode, graphName, graphInitializer, graphInput, graphOutput = 1, 2, 5, 11, 12
	nodeInput, nodeOutput, nodeOperator, nodeAttribute, nodeDomain  = 1, 2, 4, 5, 7
	attributeName, attributeInt, attributeInts, attributeKind       = 1, 3, 8, 20
	kindInt, kindInts                                               = 2, 7
	valueName, valueType, typeTensor, tensorTypeElement             = 1, 2, 1, 1
	tensorDims, tensorElement, tensorName, tensorRaw                = 1, 2, 8, 9
	tensorExternal, tensorLocation, locationExternal                = 13, 14, 1
)

var errNotONNX = errors.New("it is damaged, or not an ONNX file")

// A message is an encoded protocol buffer.
type message []byte

func (m message) number(field protowire.Number, value int64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(value))
}

func (m message) nested(field protowire.Number, value []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

func (m message) text(field protowire.Number, value string) message {
	return m.nested(field, []byte(value))
}

// fields returns the strings and nested messages in m, by field.
func (m message) fields() (map[protowire.Number][]message, error) {
	fields := map[protowire.Number][]message{}
	for len(m) > 0 {
		field, kind, size := protowire.ConsumeField(m)
		if size < 0 {
			return nil, errNotONNX
		}
		if kind == protowire.BytesType {
			value, _ := protowire.ConsumeBytes(m[protowire.SizeTag(field):])
			fields[field] = append(fields[field], value)
		}
		m = m[size:]
	}
	return fields, nil
}

func entry(key, value string) message {
	return message{}.text(entryKey, key).text(entryValue, value)
}

// AppendMetadata adds properties to an encoded model.
func AppendMetadata(model []byte, properties map[string]string) []byte {
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		model = message(model).nested(modelMetadata, entry(key, properties[key]))
	}
	return model
}

// Metadata reads an encoded model's properties, and fails if the model is not whole.
func Metadata(model []byte) (map[string]string, error) {
	fields, err := message(model).fields()
	if err != nil || len(fields[modelGraph]) == 0 {
		return nil, errNotONNX
	}
	properties := map[string]string{}
	for _, property := range fields[modelMetadata] {
		pair, err := property.fields()
		if err != nil {
			return nil, err
		}
		properties[string(slices.Concat(pair[entryKey]...))] = string(slices.Concat(pair[entryValue]...))
	}
	return properties, nil
}
