package talk

// words are those of dictation. Some are formats for package fmt.
type words struct {
	Dictate, Dictating, Transcribing string
	Finish                           map[string]string
	EndFirst, WordsDue, TooLong      string
}
