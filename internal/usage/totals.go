package usage

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/segmentio/encoding/json" // several times as fast as the standard one, which a year's lines need
)

// A Sum adds up calls and turns.
type Sum struct {
	Calls int `json:"calls"`
	Tokens
	AudioTime
}

func (s *Sum) add(other Sum) {
	s.Calls += other.Calls
	s.Input += other.Input
	s.Output += other.Output
	s.InputAudio += other.InputAudio
	s.OutputAudio += other.OutputAudio
	s.Cached += other.Cached
	s.HeardMs += other.HeardMs
	s.SpokenMs += other.SpokenMs
}

// A Total sums one model's use on one local day.
type Total struct {
	Day   string `json:"day"`
	Model string `json:"model"`
	Sum
	Roles []Share `json:"roles"`
}

// A Share is the part of a Total that one role had.
type Share struct {
	Role string `json:"role"`
	Sum
}

// Totals sums the file at path and its audio time, oldest day first. A line that a crash tore is passed over.
func Totals(path string) ([]Total, error) {
	sums := ledger{}
	var call Call
	err := eachLine(path, func(line []byte) error {
		if call = (Call{}); json.Unmarshal(line, &call) == nil {
			sums.add(call.At, call.Model, call.Role, Sum{Calls: 1, Tokens: call.Tokens})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	var speech Speech
	err = eachLine(speechFile(path), func(line []byte) error {
		if speech = (Speech{}); json.Unmarshal(line, &speech) == nil {
			sums.add(speech.At, speech.Model, speech.Role, Sum{AudioTime: speech.AudioTime})
		}
		if speech.Version > speechVersion {
			return fmt.Errorf("%s is of version %d, which needs a newer qwenaudio", speechFile(path), speech.Version)
		}
		return nil
	})
	return sums.totals(), err
}

// Last keeps the totals of so many days, ending with today.
func Last(totals []Total, days int, today time.Time) []Total {
	first := today.AddDate(0, 0, 1-days).Format(time.DateOnly)
	at, _ := slices.BinarySearchFunc(totals, first, func(total Total, day string) int { return strings.Compare(total.Day, day) })
	return totals[at:]
}

type account struct {
	day         int // as 20270131
	model, role string
}

type ledger map[account]*Sum

func (l ledger) add(at time.Time, model, role string, sum Sum) {
	if at.IsZero() {
		return
	}
	year, month, day := at.Local().Date()
	key := account{year*10_000 + int(month)*100 + day, model, role}
	total := l[key]
	if total == nil {
		total = new(Sum)
		l[key] = total
	}
	total.add(sum)
}

func (l ledger) totals() (totals []Total) {
	for _, key := range slices.SortedFunc(maps.Keys(l), func(a, b account) int {
		return cmp.Or(a.day-b.day, strings.Compare(a.model, b.model), strings.Compare(a.role, b.role))
	}) {
		day := fmt.Sprintf("%04d-%02d-%02d", key.day/10_000, key.day/100%100, key.day%100)
		if n := len(totals); n == 0 || totals[n-1].Day != day || totals[n-1].Model != key.model {
			totals = append(totals, Total{Day: day, Model: key.model})
		}
		total := &totals[len(totals)-1]
		total.add(*l[key])
		total.Roles = append(total.Roles, Share{key.role, *l[key]})
	}
	return totals
}

// eachLine gives an overlong line in pieces, none of which will parse.
func eachLine(path string, take func(line []byte) error) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer file.Close()
	for lines := bufio.NewReaderSize(file, 1<<16); err == nil; {
		var line []byte
		if line, _, err = lines.ReadLine(); err == nil {
			err = take(line)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
