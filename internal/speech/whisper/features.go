package whisper

// Features is the log-mel spectrogram of 16 kHz samples, one band after another, for the models built on Whisper's encoder.
func Features(samples []float32, bands int) []float32 {
	return spectrogram(samples, melFilters(bands), len(samples)/hopSize)
}
