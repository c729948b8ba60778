package onnx

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"

	ort "github.com/yalue/onnxruntime_go"

	"qwenaudio/internal/models/machine"
)

// StopSpinning is the session setting without which idle threads keep polling
// for work, and take the cores from whichever stage comes next.
const StopSpinning = "session.force_spinning_stop"

// LibraryPath is the file of the shared library called name in dir.
func LibraryPath(dir, name string) string {
	return filepath.Join(dir, machine.Library(runtime.GOOS, name))
}

// LoadRuntime loads ONNX Runtime from dir. Call it once, before Open.
func LoadRuntime(dir string) error {
	ort.SetSharedLibraryPath(LibraryPath(dir, "onnxruntime"))
	if err := ort.InitializeEnvironment(ort.WithLogLevelError()); err != nil {
		return err
	}
	return ort.DisableTelemetry()
}

// A Session is a loaded model. It lives as long as the process, and several goroutines may run it at once.
type Session struct{ native *ort.DynamicAdvancedSession }

// Open loads the model at path.
func Open(path string, threads int, inputs, outputs []string) (*Session, error) {
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	defer func() { _ = options.Destroy() }()
	err = errors.Join(
		options.SetIntraOpNumThreads(threads),
		options.SetMemPattern(false), // it plans for one shape, and ours always differ
		options.AddSessionConfigEntry(StopSpinning, "1"),
	)
	if err != nil {
		return nil, err
	}
	native, err := ort.NewDynamicAdvancedSession(path, inputs, outputs, options)
	return &Session{native}, err
}

// Optimize returns the model at path as the runtime rewrites it on every load, which
// takes a second for a large graph. Nothing in it depends on this processor.
func Optimize(path, scratchDir string) ([]byte, error) {
	saved, err := os.CreateTemp(scratchDir, "*.onnx")
	if err != nil {
		return nil, err
	}
	defer os.Remove(saved.Name())
	_ = saved.Close() // on Windows the runtime cannot write a file that we have open
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	defer func() { _ = options.Destroy() }()
	err = errors.Join(options.SetGraphOptimizationLevel(ort.GraphOptimizationLevelEnableExtended), options.SetOptimizedModelFilePath(saved.Name()))
	if err != nil {
		return nil, err
	}
	session, err := ort.NewDynamicAdvancedSession(path, nil, nil, options)
	if err != nil {
		return nil, err
	}
	if err := session.Destroy(); err != nil {
		return nil, err
	}
	return os.ReadFile(saved.Name())
}

// A Tensor lends a Go slice to the runtime for one run.
type Tensor func() (ort.Value, error)

// Shaped views data as a tensor. With no shape it is a scalar.
func Shaped[T float32 | int64](data []T, shape ...int) Tensor {
	return func() (ort.Value, error) {
		if len(shape) == 0 {
			return ort.NewScalar(data[0])
		}
		dimensions := make(ort.Shape, len(shape))
		for i, size := range shape {
			dimensions[i] = int64(size)
		}
		return ort.NewTensor(dimensions, data)
	}
}

// Run fills outputs from inputs. When ctx ends, it stops after the current operator.
func (s *Session) Run(ctx context.Context, inputs, outputs []Tensor) error {
	var values []ort.Value
	for _, tensors := range [][]Tensor{inputs, outputs} {
		for _, tensor := range tensors {
			value, err := tensor()
			if err != nil {
				return err
			}
			defer func() { _ = value.Destroy() }()
			values = append(values, value)
		}
	}
	options, err := ort.NewRunOptions()
	if err != nil {
		return err
	}
	terminated := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		_ = options.Terminate()
		close(terminated)
	})
	err = s.native.RunWithOptions(values[:len(inputs)], values[len(inputs):], options)
	if !stop() {
		<-terminated
		err = ctx.Err()
	}
	return errors.Join(err, options.Destroy())
}
