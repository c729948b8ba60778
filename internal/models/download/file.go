package download

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"qwenaudio/internal/safefile"
)

// A File is something to fetch, with whichever checksum its publisher gives.
type File struct {
	URL     string
	Size    int64
	SHA256  string
	GitBlob string // git's SHA-1 of the file as a blob
}

// A Meter follows a download.
type Meter interface {
	Expect(size int64) // the download starts over, and will be this large
	Found(n int64)     // bytes were on disk already; negative if they are thrown away
	Received(n int64)
}

var errDamaged = errors.New("does not match its checksum")

// Fetch puts file at path, which appears only once it is whole and verified.
// It continues from whatever an earlier call left beside path.
func Fetch(ctx context.Context, client *http.Client, file File, path string, meter Meter) error {
	if info, err := os.Stat(path); err == nil && info.Size() == file.Size {
		meter.Found(file.Size)
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), safefile.DirMode); err != nil {
		return err
	}
	out, err := os.OpenFile(path+".partial", os.O_RDWR|os.O_CREATE|os.O_APPEND, safefile.FileMode)
	if err != nil {
		return err
	}
	defer out.Close()
	t := &transfer{file: file, client: client, out: out, meter: meter}
	t.resetSum()
	if t.have, err = io.Copy(t.sum, out); err != nil {
		return err
	}
	meter.Found(t.have)
	if err = t.finish(ctx); errors.Is(err, errDamaged) {
		err = t.finish(ctx) // the damage may have been in what was on disk
	}
	if errors.Is(err, errDamaged) {
		return fmt.Errorf("%q from %s %w, twice: something on the way changes it", filepath.Base(path), hostOf(file.URL), err)
	}
	if err == nil {
		err = out.Sync()
	}
	if err != nil {
		return err
	}
	return os.Rename(out.Name(), path)
}

type transfer struct {
	file   File
	client *http.Client
	out    *os.File
	meter  Meter
	sum    hash.Hash // of the bytes in out
	have   int64
}

// finish gets the rest of the file, for as long as each round of retries gets further.
func (t *transfer) finish(ctx context.Context) error {
	for t.have < t.file.Size {
		before := t.have
		err := retry(ctx, func() error { return t.resume(ctx) })
		if err != nil && (!errors.Is(err, ErrUnreachable) || t.have <= before) {
			return err
		}
	}
	want := t.file.SHA256
	if want == "" {
		want = t.file.GitBlob
	}
	if t.have == t.file.Size && (want == "" || strings.EqualFold(want, hex.EncodeToString(t.sum.Sum(nil)))) {
		return nil
	}
	if err := t.startOver(); err != nil {
		return err
	}
	return errDamaged
}

func (t *transfer) resume(ctx context.Context) error {
	if t.have >= t.file.Size {
		return nil // the connection broke just after the last byte
	}
	response, err := get(ctx, t.client, t.file.URL, t.have)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusPartialContent {
		if err := t.startOver(); err != nil {
			return err
		}
	}
	// One byte too many shows that it is another file, and no more can fill the disk.
	if _, err := io.Copy(t, io.LimitReader(response.Body, t.file.Size-t.have+1)); err != nil {
		return err
	}
	if t.have < t.file.Size {
		return unreachable(hostOf(t.file.URL), errors.New("it sends less than the whole file"))
	}
	return nil
}

func (t *transfer) Write(p []byte) (int, error) {
	n, err := t.out.Write(p)
	t.sum.Write(p[:n])
	t.have += int64(n)
	t.meter.Received(int64(n))
	return n, err
}

func (t *transfer) startOver() error {
	t.meter.Found(-t.have)
	t.have = 0
	t.resetSum()
	return t.out.Truncate(0)
}

func (t *transfer) resetSum() {
	if t.file.SHA256 != "" {
		t.sum = sha256.New()
		return
	}
	t.sum = sha1.New()
	fmt.Fprintf(t.sum, "blob %d\x00", t.file.Size)
}
