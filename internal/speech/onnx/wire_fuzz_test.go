package onnx

import (
	"maps"
	"testing"
)

func FuzzAddedMetadataIsReadBackWithTheRest(f *testing.F) {
	f.Add([]byte(message{}.number(modelIRVersion, 8).text(modelGraph, "graph").nested(modelMetadata, entry("voice", "a"))), "rate", "22050")
	f.Fuzz(func(t *testing.T, model []byte, key, value string) {
		want, err := Metadata(model)
		if err != nil {
			return
		}
		want[key] = value
		if got, err := Metadata(AppendMetadata(model, map[string]string{key: value})); err != nil || !maps.Equal(got, want) {
			t.Errorf("want %q, got %q (%v)", want, got, err)
		}
	})
}
