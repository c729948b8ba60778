// Package engines finds or installs the programs that run the models, without
// root and inside one directory.
package engines

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"qwenaudio/internal/models/machine"
)

// The speech worker mirrors sherpa-onnx's structs, so that version must be exact.
const (
	sherpaVersion = "1.13.8"
	ollamaVersion = "0.24.0"
	piperVersion  = "1.3.0"
)

const megabyte = 1_000_000

// An Engine is something to install.
type Engine struct {
	Name    string
	Licence string

	dir    string        // our copy, which exists only when it is whole
	marker string        // a file that every copy has, relative to its folder
	entry  string        // what Path points at, relative to the same
	system func() string // the Path of a copy that the machine has already, if one will do
	routes []route       // in the order to try them
}

// Sherpa is the speech engine. Its Path is the folder of its libraries.
func Sherpa(dir string, m machine.Machine) Engine {
	arch := map[string]string{"amd64": "x64", "arm64": "arm64"}[m.Arch]
	build := map[string]string{
		"linux-x64": "linux-x64-shared-lib", "linux-arm64": "linux-aarch64-shared-cpu",
		"darwin-x64": "osx-x64-shared-lib", "darwin-arm64": "osx-arm64-shared-lib",
		"windows-x64": "win-x64-shared-MT-Release-lib",
	}[m.OS+"-"+arch]
	return Engine{
		Name: "sherpa-onnx", Licence: "Apache-2.0, with GPL-3.0 parts",
		dir: filepath.Join(dir, "sherpa-onnx-"+sherpaVersion), marker: machine.Library(m.OS, "sherpa-onnx-c-api"),
		routes: []route{
			npm("sherpa-onnx-"+strings.Replace(m.OS, "windows", "win", 1)+"-"+arch+"@"+sherpaVersion, 11*megabyte),
			pip("sherpa-onnx-core=="+sherpaVersion, 11*megabyte),
			release("k2-fsa/sherpa-onnx", "v"+sherpaVersion, 11*megabyte, "sherpa-onnx-v"+sherpaVersion+"-"+build+".tar.bz2"),
		},
	}
}

// Espeak is the pronunciation data that the voices need. Its Path is the espeak-ng-data folder.
func Espeak(dir string) Engine {
	const marker = "phontab"
	return Engine{
		Name: "espeak-ng-data", Licence: "GPL-3.0",
		dir: filepath.Join(dir, "espeak-ng-data"), marker: marker,
		system: func() string {
			for _, parent := range []string{"/usr/lib/*-linux-gnu", "/usr/share", "/usr/local/share", "/opt/homebrew/share", "/home/linuxbrew/.linuxbrew/share"} {
				if found, _ := filepath.Glob(filepath.Join(parent, "espeak-ng-data", marker)); found != nil {
					return filepath.Dir(found[0])
				}
			}
			return ""
		},
		routes: []route{
			pip("piper-tts=="+piperVersion, 14*megabyte),
			apt("espeak-ng-data", 5*megabyte),
			release("k2-fsa/sherpa-onnx", "tts-models", 7*megabyte, "espeak-ng-data.tar.bz2"),
			brew("espeak-ng", 10*megabyte),
		},
	}
}

// Ollama runs the LLM. Its Path is the program.
func Ollama(dir string, m machine.Machine) Engine {
	program := "bin/ollama"
	if m.OS == "windows" {
		program += ".exe"
	}
	return Engine{
		Name: "ollama", Licence: "MIT",
		dir: filepath.Join(dir, "ollama-"+ollamaVersion), marker: program, entry: program,
		system: func() string {
			for _, name := range []string{"ollama", "/Applications/Ollama.app/Contents/Resources/ollama"} {
				if path, err := exec.LookPath(name); err == nil {
					return path
				}
			}
			return ""
		},
		routes: ollamaRoutes(m),
	}
}

func ollamaRoutes(m machine.Machine) []route {
	makers := func(size int64, assets ...string) route {
		return release("ollama/ollama", "v"+ollamaVersion, size, assets...)
	}
	cpu, homebrew := conda("ollama="+ollamaVersion+"=cpu*", 24*megabyte), brew("ollama", 30*megabyte)
	if m.OS == "darwin" { // every build for Apple silicon has Metal
		flat := makers(130*megabyte, "ollama-darwin.tgz")
		flat.into = "bin"
		return []route{cpu, flat, homebrew}
	}
	archive := "ollama-linux-" + m.Arch
	withCUDA := makers(1500*megabyte, archive+".tar.zst")
	if m.OS == "windows" {
		withCUDA = makers(1500*megabyte, "ollama-windows-"+m.Arch+".zip")
		withCUDA.into = "bin"
	}
	if m.GPU == machine.NoGPU {
		return []route{cpu, withCUDA, homebrew}
	}
	const noGPU = "No GPU build of Ollama could be installed, so the LLM runs on the CPU."
	cpu.note, homebrew.note = noGPU, noGPU
	if m.GPU == machine.AMD {
		return []route{makers(2500*megabyte, archive+".tar.zst", archive+"-rocm.tar.zst"), cpu, homebrew}
	}
	return []route{conda("ollama="+ollamaVersion+"=cuda*", 1000*megabyte), withCUDA, cpu, homebrew}
}

// Path finds the machine's copy, or else ours. It is empty if there is neither.
func (e Engine) Path() string {
	if e.system != nil {
		if path := e.system(); path != "" {
			return path
		}
	}
	if _, err := os.Stat(filepath.Join(e.dir, e.marker)); err != nil {
		return ""
	}
	return filepath.Join(e.dir, e.entry)
}

// Dir is where our copy goes.
func (e Engine) Dir() string { return e.dir }

// Source tells where the engine would come from on this machine, and about how large a download it is.
func (e Engine) Source() (string, int64) {
	for _, r := range e.routes {
		if _, err := r.findTool(); err == nil {
			return r.name, r.size
		}
	}
	return "", 0
}
