package engines

import (
	"archive/tar"
	"archive/zip"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/klauspost/compress/zstd"

	"qwenaudio/internal/safefile"
)

// unpack extracts a wheel, a zip file or a compressed tar file. os.Root keeps every entry inside dir.
func unpack(ctx context.Context, archive, dir string) error {
	if err := os.MkdirAll(dir, safefile.DirMode); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if extension := filepath.Ext(archive); extension == ".whl" || extension == ".zip" {
		return unzip(archive, root)
	}
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	stream, err := decompress(file)
	if err != nil {
		return err
	}
	defer stream.Close()
	return untar(ctx, tar.NewReader(stream), root)
}

func decompress(file *os.File) (io.ReadCloser, error) {
	switch filepath.Ext(file.Name()) {
	case ".bz2":
		return io.NopCloser(bzip2.NewReader(file)), nil
	case ".zst":
		decoder, err := zstd.NewReader(file)
		return decoder.IOReadCloser(), err
	default:
		return gzip.NewReader(file)
	}
}

func untar(ctx context.Context, archive *tar.Reader, root *os.Root) error {
	for ctx.Err() == nil {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		name := header.Name
		switch header.Typeflag {
		case tar.TypeReg:
			err = writeFile(root, name, header.FileInfo().Mode(), archive)
		case tar.TypeLink:
			err = replace(root, name, func() error { return root.Link(header.Linkname, name) })
		case tar.TypeSymlink:
			if path.IsAbs(header.Linkname) || !filepath.IsLocal(path.Join(path.Dir(name), header.Linkname)) {
				return fmt.Errorf("%q links to a place outside the archive", name)
			}
			err = replace(root, name, func() error { return root.Symlink(header.Linkname, name) })
		}
		if err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

func unzip(archive string, root *os.Root) error {
	wheel, err := zip.OpenReader(archive)
	if err != nil {
		return err
	}
	defer wheel.Close()
	for _, file := range wheel.File {
		if !file.Mode().IsRegular() {
			continue
		}
		content, err := file.Open()
		if err != nil {
			return err
		}
		if err := errors.Join(writeFile(root, file.Name, file.Mode(), content), content.Close()); err != nil {
			return err
		}
	}
	return nil
}

func writeFile(root *os.Root, name string, mode fs.FileMode, content io.Reader) error {
	const executable = 0o100
	return replace(root, name, func() error {
		out, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, safefile.FileMode|mode&executable)
		if err != nil {
			return err
		}
		_, err = io.Copy(out, content)
		return errors.Join(err, out.Close())
	})
}

// replace makes way for an entry, and has create make it.
func replace(root *os.Root, name string, create func() error) error {
	if !filepath.IsLocal(name) {
		return fmt.Errorf("%q is a path outside the archive", name)
	}
	if err := root.MkdirAll(path.Dir(name), safefile.DirMode); err != nil {
		return err
	}
	if err := root.RemoveAll(name); err != nil {
		return err
	}
	return create()
}
