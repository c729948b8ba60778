package realtime

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/jpeg"
	_ "image/png" // for image.Decode
	"slices"
	"strings"

	"golang.org/x/image/draw"

	"qwenaudio/internal/attach"
	"qwenaudio/session"
)

const (
	// maxBufferedImage is a JPEG whose base64 fits a frame of 256 KiB.
	maxBufferedImage = 180 << 10
	longestSide      = 1280
	maxPixels        = 50 << 20
)

// A picture is an attached image in a form that the model takes.
type picture struct {
	attachment int // its index
	data       []byte
}

func pictures(attachments []session.Attachment, form imageForm) (taken []picture) {
	for i, attachment := range attachments {
		data := attachment.Data
		if form == "" || attachment.MIME != "image/png" && attachment.MIME != "image/jpeg" {
			continue
		}
		if form == inBuffer {
			data = smallJPEG(data)
		}
		if len(data) > 0 {
			taken = append(taken, picture{i, data})
		}
	}
	return taken
}

// smallJPEG is nil for an image that cannot be read, or is too large to try.
func smallJPEG(data []byte) []byte {
	size, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil || size.Width*size.Height > maxPixels {
		return nil
	}
	source, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil
	}
	longest := max(size.Width, size.Height)
	for side := min(longest, longestSide); side > 0; side = side * 3 / 4 {
		scaled := image.NewRGBA(image.Rect(0, 0, max(1, size.Width*side/longest), max(1, size.Height*side/longest)))
		draw.Draw(scaled, scaled.Rect, image.White, image.Point{}, draw.Src) // JPEG has no transparency
		draw.ApproxBiLinear.Scale(scaled, scaled.Rect, source, source.Bounds(), draw.Over, nil)
		var encoded bytes.Buffer
		if jpeg.Encode(&encoded, scaled, nil) == nil && encoded.Len() <= maxBufferedImage {
			return encoded.Bytes()
		}
	}
	return nil
}

// wording is the turn's text, with the names of its attachments.
func (t *turn) wording() string {
	lines := []string{t.Text}
	var unseen []session.Attachment
	for i, attachment := range t.Attachments {
		if slices.ContainsFunc(t.images, func(p picture) bool { return p.attachment == i }) {
			lines = append(lines, fmt.Sprintf("[Attached, and shown to you: %q]", attachment.Name))
		} else {
			unseen = append(unseen, attachment)
		}
	}
	if t.Audio == nil && t.needsCarrier() {
		lines = append(lines, "[This was typed. The hum that comes with it means nothing.]")
	}
	return session.WithMention(strings.Join(lines, "\n"), unseen)
}

func (t *turn) showImages(ctx context.Context, l *link) error {
	var items []item
	for _, p := range t.images {
		shown := content{Type: "input_image", ImageURL: attach.DataURL(t.Attachments[p.attachment].MIME, p.data)}
		items, t.sentImages = append(items, item{Type: messageItem, Role: "user", Content: []content{shown}}), true
	}
	return l.add(ctx, l.patience.answer, items...)
}

func (t *turn) bufferImages(l *link) {
	for _, p := range t.images {
		t.sentImages = true
		l.send(clientFrame{Type: appendImage, Image: p.data})
	}
}
