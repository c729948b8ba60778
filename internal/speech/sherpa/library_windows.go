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
