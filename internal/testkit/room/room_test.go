package room_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"qwenaudio/internal/testkit/room"
)

func TestEchoComesWhenTheRoomSays(t *testing.T) {
	const second, millisecond = 16000, 16
	played := room.Silence(11 * time.Second)
	played[second], played[10*second] = 20000, 20000
	heard := room.Room{Delay: 50 * time.Millisecond, Drift: 100, Jump: 10 * time.Millisecond, JumpAt: 5 * time.Second}.Record(played)
	for at, want := range map[int]int{second: 50*millisecond + 2, 10 * second: 61 * millisecond} {
		echo := heard[at : at+second]
		if got := slices.Index(echo, slices.Max(echo)); got < want-1 || got > want+1 { // drift puts it between two samples
			t.Errorf("the click at %d comes back after %d samples, want %d", at, got, want)
		}
	}
}

func TestHeadphonesLeaveOnlyNoise(t *testing.T) {
	heard := room.Room{Headphones: true, Noise: -50}.Record(room.Mix(room.Typing(1, 2*time.Second), room.Cough(1), 0))
	if got := room.Level(heard); math.Abs(got+50) > 0.5 {
		t.Errorf("the microphone hears %.1f dB, want -50", got)
	}
}
