package whisper

import "slices"

// fewestTokensPerSecond of loud sound is about half of what the slowest speaker gives.
const fewestTokensPerSecond = 2

// tooFew reports that so few tokens cannot be all that was said in samples.
// Whisper now and then ends after a word or two, and is sure of it.
func tooFew(tokens int, samples []float32) bool {
	const framesPerSecond, underPeak, overNoise = 50, 100, 8
	var energies []float32
	for frame := range slices.Chunk(samples, sampleRate/framesPerSecond) {
		var energy float32
		for _, sample := range frame {
			energy += sample * sample
		}
		energies = append(energies, energy)
	}
	if len(energies) == 0 {
		return false
	}
	slices.Sort(energies)
	threshold := max(energies[len(energies)-1]/underPeak, energies[len(energies)/10]*overNoise)
	quiet, _ := slices.BinarySearch(energies, threshold)
	return threshold > 0 && tokens*framesPerSecond < (len(energies)-quiet)*fewestTokensPerSecond
}
