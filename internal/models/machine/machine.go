// Package machine tells what this computer can run, quickly and without starting a process.
package machine

import "runtime"

// A GPU is a kind of graphics processor that Ollama can use.
type GPU string

// The kinds of GPU.
const (
	NoGPU  GPU = ""
	NVIDIA GPU = "nvidia"
	AMD    GPU = "amd"
	Apple  GPU = "apple"
)

// A Machine is what decides the choice of models and engine builds.
type Machine struct {
	OS, Arch string // as Go names them
	Cores    int
	Memory   int64 // bytes
	GPU      GPU
}

// This describes the machine that we run on.
func This() Machine {
	return Machine{OS: runtime.GOOS, Arch: runtime.GOARCH, Cores: runtime.GOMAXPROCS(0), Memory: memory(), GPU: gpu()}
}

// Library is the file's name of a shared library, such as "onnxruntime", on a system.
func Library(os, name string) string {
	switch os {
	case "darwin":
		return "lib" + name + ".dylib"
	case "windows":
		return name + ".dll"
	}
	return "lib" + name + ".so"
}
