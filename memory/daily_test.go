package memory

import (
	"testing"
	"time"

	"qwenaudio/internal/api"
)

const todaysNote = "memory/2027-01-02.md"

func (h home) summarise(conversation, summary string, said ...string) {
	h.t.Helper()
	h.must(h.NoteSummary(time.Date(2027, 1, 2, 9, 5, 0, 0, time.UTC), conversation, summary, said))
}

func TestASummaryLosesItsSecretsAndKeepsTheRest(t *testing.T) {
	h := newHome(t, "")
	h.summarise("c1", "A trip was planned. The bank PIN, 4821, came up. The router takes tulip99.\n\n用户给了密码。订了9点的火车。Card 4111 1111 1111 1111.",
		"My wifi password is tulip99", "Book the 9 o'clock")
	h.expect(todaysNote, "# 2027-01-02\n\n## 09:05 · c1\n\n> A trip was planned.\n> 订了9点的火车。\n")
}

func TestDroppingSummariesKeepsOthersAndWhatTheUserWrote(t *testing.T) {
	h := newHome(t, "")
	h.summarise("c1", "## Decided\n\nLisbon.")
	h.summarise("c10", "Porto.")
	h.summarise("c1", "Lisbon in May.")
	h.put(todaysNote, h.get(todaysNote)+"- My own line\n")
	h.must(h.DropSummaries("c1"))
	h.expect(todaysNote, "# 2027-01-02\n\n## 09:05 · c10\n\n> Porto.\n- My own line\n")
}

func TestErasingFindsASummarysOwnWording(t *testing.T) {
	h := newHome(t, "- Sees Dr Quill on Mondays\n")
	h.summarise("c1", "They see Dr. Quill every Monday.")
	h.summarise("c2", "They swim every Monday.")
	h.must(h.Erase(api.MemoryEdit{Document: "memory", Old: "Sees Dr Quill on Mondays"}, func(string) error { return nil }))
	h.expect(todaysNote, "# 2027-01-02\n\n## 09:05 · c2\n\n> They swim every Monday.\n")
}
