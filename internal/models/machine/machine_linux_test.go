package machine

import (
	"testing"
	"testing/fstest"
)

func TestGPU(t *testing.T) {
	const card = "sys/class/drm/card1/device/mem_info_vram_total"
	for name, test := range map[string]struct {
		root fstest.MapFS
		want GPU
	}{
		"none":                  {fstest.MapFS{}, NoGPU},
		"NVIDIA":                {fstest.MapFS{"dev/nvidiactl": {}}, NVIDIA},
		"NVIDIA under WSL":      {fstest.MapFS{"usr/lib/wsl/lib/libcuda.so.1": {}}, NVIDIA},
		"a Radeon card":         {fstest.MapFS{"dev/kfd": {}, card: {Data: []byte("17163091968\n")}}, AMD},
		"AMD built-in graphics": {fstest.MapFS{"dev/kfd": {}, card: {Data: []byte("536870912\n")}}, NoGPU},
	} {
		if got := gpuIn(test.root); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
