package recollect

import (
	"context"
	"slices"

	"qwenaudio/internal/api"
	"qwenaudio/memory"
	"qwenaudio/memory/recall"
	"qwenaudio/session"
)

// Erase removes a text from memory and the index. It names the conversations in dir that still hold it, which no search will now find.
func Erase(ctx context.Context, store *memory.Store, index *recall.Index, dir string, edit api.MemoryEdit) (api.Erasure, error) {
	var texts []string
	err := store.Erase(edit, func(text string) error {
		texts = append(texts, text)
		return index.Erase(ctx, text)
	})
	if err != nil {
		return api.Erasure{}, err
	}
	erasure, holds := api.Erasure{Conversations: []api.Conversation{}}, recall.Holding(texts)
	all, err := session.ListStored(dir)
	for _, conversation := range all {
		// One that cannot be read is named by every search.
		if stored, err := session.ReadStored(dir, conversation.ID); err == nil && Holds(stored.Exchanges, holds) {
			erasure.Conversations = append(erasure.Conversations, conversation)
		}
	}
	return erasure, err
}

// Holds reports whether either side of any exchange has a text that is sought.
func Holds(exchanges []session.Exchange, sought func(text string) bool) bool {
	return slices.ContainsFunc(exchanges, func(e session.Exchange) bool { return sought(e.User) || sought(e.Answer()) })
}
