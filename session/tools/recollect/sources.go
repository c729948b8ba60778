package recollect

import (
	"cmp"
	"errors"
	"path/filepath"
	"strconv"
	"strings"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/memory/recall"
	"qwenaudio/session"
)

// NewIndex searches the user's daily notes and conversations, and what tasks gives, if that is not nil.
func NewIndex(dirs config.Dirs, tasks func() recall.Source) *recall.Index {
	return recall.New(dirs.Runtime, func() ([]recall.Source, error) {
		notes, unlisted := recall.Notes(filepath.Join(dirs.Data, "memory"))
		sources, err := conversations(dirs.Conversations())
		if tasks != nil {
			sources = append(sources, tasks())
		}
		return append(sources, notes...), errors.Join(unlisted, err)
	})
}

func conversations(dir string) ([]recall.Source, error) {
	isJournal := func(name string) bool {
		_, ok := session.StoredID(name)
		return ok
	}
	return recall.Files(dir, isJournal, func(name string) (turns []api.Recollection, err error) {
		id, _ := session.StoredID(name)
		stored, err := session.ReadStored(dir, id)
		for _, exchange := range stored.Recallable() {
			var words string
			if exchange.Origin == "" {
				words = exchange.User
			}
			answer := exchange.Answer()
			for _, source := range exchange.Sources { // in a later turn, its marks would point at other sources
				answer = strings.ReplaceAll(answer, "["+strconv.Itoa(source.Number)+"]", "")
			}
			turns = append(turns, api.Recollection{
				Kind: api.InConversation, Source: id, Place: exchange.TurnID, At: cmp.Or(exchange.At, stored.CreatedAt),
				Title: cmp.Or(words, answer), Text: recall.Dialogue(words, answer),
			})
		}
		return turns, err
	})
}

// Tasks is the source of the tasks that have ended. stamp must change whenever they do.
func Tasks(stamp string, finished func(func(api.Task) bool)) recall.Source {
	return recall.Source{Key: "tasks", Stamp: stamp, Read: func() (results []api.Recollection, _ error) {
		for task := range finished {
			outcome := strings.TrimSpace(task.Error + "\n" + task.Result)
			if task.Status != api.StatusCompleted {
				outcome = "(" + string(task.Status) + ") " + outcome
			}
			results = append(results, api.Recollection{
				Kind: api.InTask, Source: strconv.Itoa(task.Number), At: cmp.Or(task.CompletedAt, task.CreatedAt),
				Title: task.Objective, Text: task.Objective + "\n" + outcome,
			})
		}
		return results, nil
	}}
}
