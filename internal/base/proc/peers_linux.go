package proc

import (
	"encoding/binary"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Peers lists the addresses to which processes have a TCP connection, or are making one.
func Peers(pids []int) []string {
	sockets := map[string]bool{}
	for _, pid := range pids {
		descriptors, _ := filepath.Glob("/proc/" + strconv.Itoa(pid) + "/fd/*")
		for _, descriptor := range descriptors {
			target, _ := os.Readlink(descriptor)
			sockets[target] = true
		}
	}
	const remote, state, inode = 2, 3, 9
	const established, connecting = "01", "02"
	var peers []string
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		text, _ := os.ReadFile(table)
		for line := range strings.Lines(string(text)) {
			row := strings.Fields(line)
			if len(row) > inode && sockets["socket:["+row[inode]+"]"] &&
				(row[state] == established || row[state] == connecting) {
				peers = append(peers, socketAddress(row[remote]))
			}
		}
	}
	slices.Sort(peers)
	return slices.Compact(peers)
}

// socketAddress decodes "0100007F:1F90", whose address is words in the machine's byte order.
func socketAddress(text string) string {
	words, portText, _ := strings.Cut(text, ":")
	var raw []byte
	for word := range slices.Chunk([]byte(words), 8) {
		n, _ := strconv.ParseUint(string(word), 16, 32)
		raw = binary.NativeEndian.AppendUint32(raw, uint32(n))
	}
	address, _ := netip.AddrFromSlice(raw)
	port, _ := strconv.ParseUint(portText, 16, 16)
	return netip.AddrPortFrom(address.Unmap(), uint16(port)).String()
}
