package layers

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"testing"
)

func FuzzATensorHoldsWhatItsShapeSays(f *testing.F) {
	f.Add(`{"__metadata__":{"format":"pt"},"model.a":{"dtype":"F16","shape":[2,1],"data_offsets":[0,4]},"b":{"dtype":"F32","shape":[1],"data_offsets":[4,8]}}`, int64(0), uint8(8))
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, header string, lie int64, size uint8) {
		content := append(binary.LittleEndian.AppendUint64(nil, uint64(int64(len(header))+lie)), header...)
		if err := os.WriteFile(filepath.Join(dir, "model.safetensors"), append(content, make([]byte, size)...), 0o600); err != nil {
			t.Fatal(err)
		}
		checkpoint, err := Open(dir)
		if err != nil {
			return
		}
		defer checkpoint.Close()
		for name, tensor := range checkpoint.tensors {
			shape, count := []int{}, 1
			for _, length := range tensor.Shape() {
				shape, count = append(shape, int(length)), count*int(length)
			}
			if values, err := checkpoint.floats(name, shape...); err == nil && len(values) != count {
				t.Errorf("%s has the shape %v, and %d values", name, shape, len(values))
			}
		}
	})
}
