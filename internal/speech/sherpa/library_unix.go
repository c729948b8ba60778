//go:build unix

package sherpa

import (
	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

func open(path string) (uintptr, error) {
	return purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
}

func symbol(library uintptr, name string) (uintptr, error) { return purego.Dlsym(library, name) }

func goString(s *byte) string { return unix.BytePtrToString(s) }

func progressCallback(goOn func(call uintptr) uintptr) uintptr {
	return purego.NewCallback(func(_ *float32, _ int32, _ float32, call uintptr) uintptr { return goOn(call) })
}
