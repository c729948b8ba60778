package layers

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/edsrzf/mmap-go"
	"github.com/nlpodyssey/safetensors"
	"github.com/x448/float16"
)

// ReadJSON reads one of a model's files.
func ReadJSON(path string, into any) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(content, into); err != nil {
		return fmt.Errorf("%s: %w", filepath.Base(path), err)
	}
	return nil
}

// A Checkpoint is a model's weights, mapped into memory rather than read.
type Checkpoint struct {
	tensors map[string]safetensors.TensorView
	mapped  []mmap.MMap
}

// Open maps the safetensors in dir.
func Open(dir string) (*Checkpoint, error) {
	files, err := weightFiles(dir)
	if err != nil {
		return nil, err
	}
	c := &Checkpoint{tensors: map[string]safetensors.TensorView{}}
	for _, name := range files {
		if err := c.add(filepath.Join(dir, name)); err != nil {
			c.Close()
			return nil, fmt.Errorf("%s is missing or damaged: %w", name, err)
		}
	}
	return c, nil
}

func weightFiles(dir string) ([]string, error) {
	const single = "model.safetensors"
	var index struct {
		Files map[string]string `json:"weight_map"`
	}
	err := ReadJSON(filepath.Join(dir, single+".index.json"), &index)
	if errors.Is(err, os.ErrNotExist) {
		return []string{single}, nil
	}
	return slices.Compact(slices.Sorted(maps.Values(index.Files))), err
}

func (c *Checkpoint) add(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	content, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return err
	}
	c.mapped = append(c.mapped, content)
	shard, err := safetensors.Deserialize(content)
	if err != nil {
		return err
	}
	for _, tensor := range shard.Tensors() {
		c.tensors[strings.TrimPrefix(tensor.Name, "model.")] = tensor.TensorView
	}
	return nil
}

// Close unmaps the files.
func (c *Checkpoint) Close() {
	for _, content := range c.mapped {
		_ = content.Unmap()
	}
}

// Has reports whether there is a tensor of this name.
func (c *Checkpoint) Has(name string) bool {
	_, found := c.tensors[name]
	return found
}

// floats reads a tensor, which must have this shape.
func (c *Checkpoint) floats(name string, shape ...int) ([]float32, error) {
	tensor, found := c.tensors[name]
	if !found {
		return nil, fmt.Errorf("its weights lack %s", name)
	}
	if !slices.EqualFunc(tensor.Shape(), shape, func(a uint64, b int) bool { return a == uint64(b) }) {
		return nil, fmt.Errorf("%s has the shape %v, but config.json implies %v", name, tensor.Shape(), shape)
	}
	data := tensor.Data()
	values := make([]float32, len(data)/int(tensor.DType().Size()))
	switch tensor.DType() {
	case safetensors.F32:
		_, err := binary.Decode(data, binary.LittleEndian, values)
		return values, err
	case safetensors.F16:
		for i := range values {
			values[i] = float16.Frombits(binary.LittleEndian.Uint16(data[2*i:])).Float32()
		}
	case safetensors.BF16:
		for i := range values {
			values[i] = math.Float32frombits(uint32(binary.LittleEndian.Uint16(data[2*i:])) << 16)
		}
	default:
		return nil, fmt.Errorf("its weights are %s, and only F32, F16 and BF16 can be read", tensor.DType())
	}
	return values, nil
}
