package audio

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/zaf/g711"
)

// Values of formatChunk.Tag.
const (
	tagPCM        = 0x0001
	tagFloat      = 0x0003
	tagALaw       = 0x0006
	tagMuLaw      = 0x0007
	tagExtensible = 0xFFFE
)

// A header outside these bounds is damaged.
const (
	minFileRate     = 1000
	maxFileRate     = 768_000
	maxFileChannels = 256
)

// formatChunk is the start of a "fmt " chunk, as stored.
type formatChunk struct {
	Tag, Channels   uint16
	Rate, ByteRate  uint32
	FrameSize, Bits uint16
}

// formatExtension follows a formatChunk whose tag is tagExtensible.
type formatExtension struct {
	Size, ValidBits uint16
	ChannelMask     uint32
	Tag             uint16 // the start of the subformat's GUID
}

type wavFormat struct {
	rate, channels int
	width          int // bytes in a sample
	decode         func(sample []byte) int16
}

func readFormat(r io.Reader) (wavFormat, error) {
	var chunk formatChunk
	if err := binary.Read(r, binary.LittleEndian, &chunk); err != nil {
		return wavFormat{}, err
	}
	if chunk.Tag == tagExtensible {
		var extension formatExtension
		if err := binary.Read(r, binary.LittleEndian, &extension); err != nil {
			return wavFormat{}, err
		}
		chunk.Tag = extension.Tag
	}
	format := wavFormat{rate: int(chunk.Rate), channels: int(chunk.Channels), width: (int(chunk.Bits) + 7) / 8}
	if format.channels < 1 || format.channels > maxFileChannels || format.rate < minFileRate || format.rate > maxFileRate {
		return wavFormat{}, fmt.Errorf("the WAV header is damaged: it claims %d channels at %d Hz", format.channels, format.rate)
	}
	if format.decode = decoder(chunk.Tag, format.width); format.decode == nil {
		return wavFormat{}, unsupported("the WAV file holds " + describeEncoding(chunk))
	}
	return format, nil
}

func decoder(tag uint16, width int) func([]byte) int16 {
	const fullScale = 1 << 15
	le := binary.LittleEndian
	switch {
	case tag == tagPCM && width == 1:
		return func(b []byte) int16 { return (int16(b[0]) - 128) << 8 }
	case tag == tagPCM && width >= 2 && width <= 8:
		return func(b []byte) int16 { return int16(le.Uint16(b[width-2:])) }
	case tag == tagFloat && width == 4:
		return func(b []byte) int16 { return clip(fullScale * float64(math.Float32frombits(le.Uint32(b)))) }
	case tag == tagFloat && width == 8:
		return func(b []byte) int16 { return clip(fullScale * math.Float64frombits(le.Uint64(b))) }
	case tag == tagALaw && width == 1:
		return func(b []byte) int16 { return g711.DecodeAlawFrame(b[0]) }
	case tag == tagMuLaw && width == 1:
		return func(b []byte) int16 { return g711.DecodeUlawFrame(b[0]) }
	}
	return nil
}

func unsupported(what string) error {
	return fmt.Errorf("%s; convert it first, for example with: ffmpeg -i FILE speech.wav", what)
}

func describeEncoding(chunk formatChunk) string {
	switch chunk.Tag {
	case tagPCM, tagFloat, tagALaw, tagMuLaw:
		return fmt.Sprintf("%d-bit samples", chunk.Bits)
	case 0x0002, 0x0011, 0x0040, 0x0045, 0x0064:
		return "ADPCM audio"
	case 0x0031:
		return "GSM audio"
	case 0x0050, 0x0055:
		return "MP3 audio"
	case 0x0065, 0x028F:
		return "G.722 audio"
	}
	return fmt.Sprintf("compressed audio (format 0x%04X)", chunk.Tag)
}

// describeFile names a file that is not an ordinary WAV by its first bytes.
func describeFile(head []byte) string {
	for _, kind := range []struct {
		offset      int
		magic, name string
	}{
		{0, "ID3", "MP3"}, {0, "\xFF\xFB", "MP3"}, {0, "\xFF\xF3", "MP3"}, {0, "\xFF\xE3", "MP3"},
		{0, "\xFF\xF1", "AAC"}, {4, "ftyp", "MP4 or M4A"}, {0, "OggS", "Ogg"}, {0, "fLaC", "FLAC"},
		{0, "\x1A\x45\xDF\xA3", "WebM"}, {0, "FORM", "AIFF"}, {0, "caff", "CAF"}, {0, "#!AMR", "AMR"},
		{0, "RIFX", "big-endian RIFX"},
	} {
		if len(head) > kind.offset && bytes.HasPrefix(head[kind.offset:], []byte(kind.magic)) {
			return "the file is " + kind.name + ", not WAV"
		}
	}
	return "the file is not WAV"
}
