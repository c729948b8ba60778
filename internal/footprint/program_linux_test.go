package footprint

import (
	"os"
	"slices"
	"testing"
)

func TestOnlyPagesThatAreStillAsOnTheDiskAreDropped(t *testing.T) {
	const smaps = `00400000-00500000 r-xp 00000000 fe:00 7    /opt/my tools/qwenaudio
Anonymous:             0 kB
00500000-00501000 r--p 00100000 fe:00 7    /opt/my tools/qwenaudio
Anonymous:             4 kB
00501000-00502000 rw-p 00101000 fe:00 7    /opt/my tools/qwenaudio
Anonymous:             0 kB
7f0000000000-7f0000001000 r-xp 00000000 fe:00 9    /usr/lib/libc.so.6
Anonymous:             0 kB
`
	if got := untouched(smaps, "/opt/my tools/qwenaudio"); !slices.Equal(got, []region{{0x400000, 0x500000}}) {
		t.Errorf("would drop %x", got)
	}
}

func TestAProgramFindsItsOwnPagesAndRunsOnWithoutThem(t *testing.T) {
	unmapProgram()
	program, _ := os.Executable()
	smaps, _ := os.ReadFile("/proc/self/smaps")
	if len(untouched(string(smaps), program)) == 0 {
		t.Errorf("no mapping of %s in:\n%s", program, smaps)
	}
}
