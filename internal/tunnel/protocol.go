package tunnel

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/hashicorp/yamux"
)

const (
	version = 1
	// marker begins each end's one line, and so tells it from whatever a shell's start-up files print.
	marker = "qwenaudio-bridge "
	// maxNoise is how much may come before it.
	maxNoise = 1 << 20

	// Each end pings, since a link that sleep has broken says nothing.
	pingEvery = 5 * time.Second
	pingLimit = 10 * time.Second
)

// A Request is all that the bridge is told of this machine.
type Request struct {
	Directory string `json:"directory"`
	Assistant string `json:"assistant"`
	TimeZone  string `json:"timeZone"`
	Locale    string `json:"locale"`
	// Flags are the settings that were given as options, by name.
	Flags map[string]string `json:"flags"`
}

// A Greeting is the bridge's answer.
type Greeting struct {
	// Directory is as a header shows it.
	Directory string `json:"directory"`
	// Latest is the last conversation that began there.
	Latest string `json:"latest"`
	Error  string `json:"error"`
}

var errVersion = errors.New("the two machines' releases of qwenaudio are too far apart: upgrade the older one")

func writeLine(to io.Writer, message any) error {
	encoded, _ := json.Marshal(message) // plain strings always encode
	_, err := fmt.Fprintf(to, "\n%s%d %s\n", marker, version, encoded)
	return err
}

func readLine(from *bufio.Reader, message any) error {
	for read := 0; read < maxNoise; {
		line, err := from.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
		if rest, ours := strings.CutPrefix(string(line), marker); ours {
			encoded, known := strings.CutPrefix(rest, fmt.Sprint(version, " "))
			if !known {
				return errVersion
			}
			return json.Unmarshal([]byte(encoded), message)
		}
		read += len(line)
	}
	return errors.New("something other than qwenaudio is answering")
}

func newReader(from io.Reader) *bufio.Reader { return bufio.NewReaderSize(from, 64<<10) }

type pipes struct {
	io.Reader
	io.Writer
	io.Closer
}

func multiplexing() *yamux.Config {
	config := yamux.DefaultConfig()
	config.KeepAliveInterval, config.ConnectionWriteTimeout, config.LogOutput = pingEvery, pingLimit, io.Discard
	return config
}

// A stream ends a Read in progress when it closes, as a socket does; yamux would wait for the other end.
type stream struct{ net.Conn }

func (s stream) Close() error {
	_ = s.SetReadDeadline(time.Now())
	return s.Conn.Close()
}

type streams struct{ *yamux.Session }

func (s streams) Accept() (net.Conn, error) {
	conn, err := s.Session.Accept()
	return stream{conn}, err
}
