package audio

// A block is one callback's audio, in its device's format.
type block struct {
	device  Device
	samples []int16
}

// A converter makes one mono stream of blocks.
type converter struct {
	rate       int
	resampler  *Resampler
	sourceRate int
}

func (c *converter) convert(blocks []block) (pcm []int16) {
	for _, b := range blocks {
		if b.device.Rate != c.sourceRate {
			c.resampler, c.sourceRate = NewResampler(b.device.Rate, c.rate), b.device.Rate
		}
		pcm = append(pcm, c.resampler.Process(downmix(b.samples, b.device.Channels))...)
	}
	return pcm
}
