package audio

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"time"
)

// ErrTooLong is wrapped by ReadWAV's error for a recording past the limit.
var ErrTooLong = errors.New("the recording is too long")

var errNoAudio = errors.New("the WAV file ends before its audio begins")

const (
	// maxMetadata bounds what may come before the audio, so an endless pipe is refused too.
	maxMetadata = 64 << 20
	// streamedSize is the least that a writer who cannot seek back puts for a length; others put 0.
	streamedSize = 0x7FFF0000
	readSize     = 64 << 10
)

type chunkHeader struct {
	ID   [4]byte
	Size uint32
}

// ReadWAV decodes a WAV file to mono at rate. It stops reading, with
// ErrTooLong, as soon as the audio passes limit.
func ReadWAV(r io.Reader, rate int, limit time.Duration) ([]int16, error) {
	file := bufio.NewReader(r)
	if err := readSignature(file); err != nil {
		return nil, err
	}
	format, size, err := seekAudio(io.LimitReader(file, maxMetadata))
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, errNoAudio
	} else if err != nil {
		return nil, err
	}
	var data io.Reader = file
	if size != 0 && size < streamedSize {
		data = io.LimitReader(file, int64(size))
	}
	pcm, err := readFrames(data, format, limit)
	if err != nil {
		return nil, err
	}
	return Resample(pcm, format.rate, rate), nil
}

func readSignature(file *bufio.Reader) error {
	const length = len("RIFF....WAVE")
	head, err := file.Peek(length)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case len(head) == 0:
		return errors.New("the file is empty")
	case !bytes.HasSuffix(head, []byte("WAVE")) || bytes.HasPrefix(head, []byte("RIFX")):
		return unsupported(describeFile(head))
	}
	_, err = file.Discard(length)
	return err
}

// seekAudio reads up to the first sample, and returns the length that the file claims for its audio.
func seekAudio(r io.Reader) (format wavFormat, size uint32, err error) {
	for {
		var chunk chunkHeader
		if err := binary.Read(r, binary.LittleEndian, &chunk); err != nil {
			return format, 0, err
		}
		body := io.LimitReader(r, int64(chunk.Size)+int64(chunk.Size%2))
		switch string(chunk.ID[:]) {
		case "fmt ":
			if format, err = readFormat(body); err != nil {
				return format, 0, err
			}
		case "data":
			if format.decode == nil {
				return format, 0, errors.New("the WAV file does not say what format its audio has")
			}
			return format, chunk.Size, nil
		}
		if _, err := io.Copy(io.Discard, body); err != nil {
			return format, 0, err
		}
	}
}

// readFrames reads to the end, which may come early or in the middle of a frame.
func readFrames(data io.Reader, format wavFormat, limit time.Duration) ([]int16, error) {
	frameSize := format.width * format.channels
	block := make([]byte, readSize/frameSize*frameSize)
	samples := make([]int16, len(block)/format.width)
	var pcm []int16
	for {
		n, err := io.ReadFull(data, block)
		samples = samples[:n/format.width]
		for i := range samples {
			samples[i] = format.decode(block[i*format.width:][:format.width])
		}
		pcm = append(pcm, downmix(samples, format.channels)...)
		switch {
		case len(pcm) > Count(limit, format.rate):
			return nil, fmt.Errorf("%w: the limit is %g seconds; split it into shorter ones", ErrTooLong, limit.Seconds())
		case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
			return pcm, nil
		case err != nil:
			return nil, err
		}
	}
}

// WriteWAV writes mono 16-bit PCM.
func WriteWAV(w io.Writer, pcm []int16, rate int) error {
	const headerAfterSize = 36
	if len(pcm) > (math.MaxUint32-headerAfterSize)/2 {
		return fmt.Errorf("%w for a WAV file", ErrTooLong)
	}
	size := uint32(2 * len(pcm))
	header := struct {
		RIFF       chunkHeader
		WAVE       [4]byte
		FormatHead chunkHeader
		Format     formatChunk
		Data       chunkHeader
	}{
		chunkHeader{[4]byte([]byte("RIFF")), headerAfterSize + size},
		[4]byte([]byte("WAVE")),
		chunkHeader{[4]byte([]byte("fmt ")), uint32(binary.Size(formatChunk{}))},
		formatChunk{Tag: tagPCM, Channels: 1, Rate: uint32(rate), ByteRate: uint32(2 * rate), FrameSize: 2, Bits: 16},
		chunkHeader{[4]byte([]byte("data")), size},
	}
	if err := binary.Write(w, binary.LittleEndian, header); err != nil {
		return err
	}
	_, err := w.Write(Bytes(pcm))
	return err
}
