package config

// Lists and reconciliation.
var (
	NotesPath = &Setting{Name: "QWEN_AUDIO_AGENT_FRONTEND_NOTES_PATH", kind: path,
		Help: "Replaces `frontend-notes.json`, the file of the named lists."}
	PersonalOwner = &Setting{Name: "QWEN_AUDIO_AGENT_PERSONAL_OWNER_ID", Default: "user_personal",
		Help: "Your key in the files that are shared with the Node edition."}
	MemoryAuto = &Setting{Name: "QWEN_AUDIO_MEMORY_AUTO", Default: "on", kind: onOff,
		Help: "Whether memory is reconciled after a conversation. With neither a key nor a base URL it is off."}
	MemoryModel = &Setting{Name: "QWEN_AUDIO_MEMORY_MODEL", Default: "qwen-flash",
		Help: "The text model that does it."}
	MemoryBaseURL = &Setting{Name: "QWEN_AUDIO_MEMORY_BASE_URL", kind: addressOrLocal,
		Help: "Its OpenAI-compatible endpoint, or `local` for the local voice's language model. Unset, it is DashScope's."}
	MemoryKey = &Setting{Name: "QWEN_AUDIO_MEMORY_API_KEY", Secret: true, kind: token,
		Help: "That endpoint's key. Unset, DashScope's own hosts get the DashScope key, and others none."}
)

var memorySection = Section{"Memory", []*Setting{NotesPath, PersonalOwner, MemoryAuto, MemoryModel, MemoryBaseURL, MemoryKey}}

func addressOrLocal(value, base string) (string, error) {
	if local, err := oneOf(Local)(value, base); err == nil {
		return local, nil
	}
	return address("http", "https")(value, base)
}
