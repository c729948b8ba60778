package sherpa

import "golang.org/x/sys/windows"

// open looks beside the library first for those that it needs, since Windows has an older onnxruntime.dll of its own.
func open(path string) (uintptr, error) {
	library, err := windows.LoadLibraryEx(path, 0, windows.LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR|windows.LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
	return uintptr(library), err
}

func symbol(library uintptr, name string) (uintptr, error) {
	return windows.GetProcAddress(windows.Handle(library), name)
}

func goString(s *byte) string { return windows.BytePtrToString(s) }

// progressCallback declares the third argument, a float, as an integer: Go's callbacks
// take no floats here, and on x64 each argument has its place whatever its type.
func progressCallback(goOn func(call uintptr) uintptr) uintptr {
	return windows.NewCallback(func(_, _, _, call uintptr) uintptr { return goOn(call) })
}
