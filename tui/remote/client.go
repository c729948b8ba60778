package remote

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"qwenaudio/config"
	"qwenaudio/internal/proc"
	"qwenaudio/internal/socket"
)

const (
	// A suspended screen never answers. Once one has, the others have only a moment.
	firstAnswer, otherAnswers = 3 * time.Second, 150 * time.Millisecond
)

var (
	errNoScreen   = errors.New("no screen is open, and only a screen has the microphone: run `qwenaudio` in another window, or `tmux new-window -d qwenaudio`")
	errScreenLeft = errors.New("the screen was closed")
)

// A screen is a connection to one, and what it said of itself.
type screen struct {
	Standing
	conn net.Conn
	in   *json.Decoder
}

// Send gives the order to the screen that is recording, or else has the voice, or else was used last.
func Send(ctx context.Context, dirs config.Dirs, order Order) (report Report, err error) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	conns, err := dialAll(ctx, dirs)
	if err != nil {
		return report, err
	}
	chosen, err := choose(conns)
	if err != nil {
		return report, err
	}
	if json.NewEncoder(chosen.conn).Encode(order) != nil || chosen.in.Decode(&report) != nil {
		return report, errScreenLeft
	}
	return report, nil
}

// dialAll connects to every screen until ctx ends, and removes the sockets of those that were killed.
func dialAll(ctx context.Context, dirs config.Dirs) (conns []net.Conn, err error) {
	prefix, err := socketPrefix(dirs)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(filepath.Dir(prefix))
	for _, entry := range entries {
		id, ours := strings.CutPrefix(entry.Name(), filepath.Base(prefix))
		pid, notNumber := strconv.Atoi(id)
		if !ours || notNumber != nil {
			continue
		}
		if conn, err := socket.Dial(ctx, prefix+id); err == nil {
			context.AfterFunc(ctx, func() { _ = conn.Close() })
			conns = append(conns, conn)
		} else if !proc.Alive(pid) {
			_ = os.Remove(prefix + id)
		}
	}
	if err == nil && len(conns) == 0 {
		err = errNoScreen
	}
	return conns, err
}

func choose(conns []net.Conn) (best *screen, err error) {
	answers := make(chan *screen, len(conns))
	for _, conn := range conns {
		go func() {
			if s := (&screen{conn: conn, in: json.NewDecoder(conn)}); s.in.Decode(&s.Standing) == nil {
				answers <- s
			}
		}()
	}
	patience := time.NewTimer(firstAnswer)
	for waiting := len(conns); waiting > 0; waiting-- {
		select {
		case s := <-answers:
			switch {
			case s.Refusal != "":
				return nil, errors.New(s.Refusal)
			case s.Recording:
				return s, nil
			case best == nil:
				best = s
				patience.Reset(otherAnswers)
			case s.outranks(best.Standing):
				best = s
			}
		case <-patience.C:
			waiting = 0
		}
	}
	if best == nil {
		return nil, errors.New("the screen does not answer: it is suspended, in an editor, or still being set up")
	}
	return best, nil
}

func (s Standing) outranks(other Standing) bool {
	if s.HoldsVoice != other.HoldsVoice {
		return s.HoldsVoice
	}
	return s.UsedAt.After(other.UsedAt)
}
