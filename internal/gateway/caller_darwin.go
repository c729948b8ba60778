package gateway

import (
	"net"
	"os/exec"
	"strconv"
	"strings"
)

// dialers are the processes that hold the far end of a loopback connection, as far as we may see them.
func dialers(far, _ *net.TCPAddr) (pids []int, known bool) {
	listed, _ := exec.Command("/usr/sbin/lsof", "-nPt", "-iTCP:"+strconv.Itoa(far.Port)).Output() // it fails if it finds none
	for line := range strings.FieldsSeq(string(listed)) {
		pid, _ := strconv.Atoi(line)
		pids = append(pids, pid)
	}
	return pids, true
}
