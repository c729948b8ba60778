package gateway

import (
	"encoding/binary"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// dialers are the processes that hold the far end of a loopback connection, as far as we may see them.
// known is false if that end has been closed, since then it could have been anyone's.
func dialers(far, near *net.TCPAddr) (pids []int, known bool) {
	inode := socketInode(far, near)
	links, _ := filepath.Glob("/proc/[0-9]*/fd/*")
	for _, link := range links {
		if target, _ := os.Readlink(link); target == "socket:["+inode+"]" {
			pid, _ := strconv.Atoi(strings.Split(link, "/")[2])
			pids = append(pids, pid)
		}
	}
	return pids, inode != "" && (len(pids) > 0 || socketInode(far, near) == inode)
}

// socketInode looks up an open socket in the kernel's tables.
func socketInode(local, remote *net.TCPAddr) string {
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		content, _ := os.ReadFile(table)
		for line := range strings.Lines(string(content)) {
			if row := strings.Fields(line); len(row) > 9 && row[9] != "0" && isListed(local, row[1]) && isListed(remote, row[2]) {
				return row[9]
			}
		}
	}
	return ""
}

// isListed compares the port and the address's last four bytes, which are the same for IPv4 in either table.
func isListed(address *net.TCPAddr, listed string) bool {
	return strings.HasSuffix(listed, fmt.Sprintf("%08X:%04X", binary.NativeEndian.Uint32(address.IP.To16()[12:]), address.Port))
}
