package gateway

import (
	"slices"
	"strings"

	"qwenaudio/agent/backend"
	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/vocabulary"
	"qwenaudio/memory"
)

// likelyNames is a client's session.Client.Names. Only a recogniser on this machine is told them.
func (g *gateway) likelyNames(w world, hello *api.Hello) func() []string {
	project := vocabulary.NewProject(w.directory)
	if w.settings.Provider() == config.Local && hello.SendsSpeech() {
		project.Names() // has them read before the first turn
	}
	return func() []string {
		documents, _ := w.documents()         // the conversation warns of a bad file
		lists, _ := g.memory.store(w).Lists() // and the tool of this one
		listed := memory.Names(lists)
		for _, list := range lists {
			for _, item := range slices.Backward(list.Items) {
				listed = append(listed, item.Text)
			}
		}
		return vocabulary.Merge(project.Names(), vocabulary.Proper(documents.User+"\n"+documents.Facts), vocabulary.Words(strings.ToLower(strings.Join(listed, " "))), backend.IDs())
	}
}
