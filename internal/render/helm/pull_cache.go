package helm

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"yamlsplit/internal/worker"
)

// This file keeps each chart that was pulled, unpacked, in a folder of the cache. A folder appears whole or not at all.

// fetch returns the folder of a chart.
func (p *Program) fetch(pool *worker.Pool, a Address) (folder string, err error) {
	if !a.IgnoresV || !IsExact(a.Version) {
		return p.fetchAsWritten(pool, a)
	}
	other := a
	if other.Version = strings.TrimPrefix(a.Version, "v"); other == a {
		other.Version = "v" + a.Version
	}
	if isCached(p.folderOf(other)) {
		return p.folderOf(other), nil
	}
	folder, err = p.fetchAsWritten(pool, a)
	if _, isAbsent := errors.AsType[*absence](err); isAbsent {
		if folder, err := p.fetchAsWritten(pool, other); err == nil {
			return folder, nil
		}
	}
	return folder, err
}

func (p *Program) fetchAsWritten(pool *worker.Pool, a Address) (folder string, err error) {
	isPinned := a.Digest != "" || IsExact(a.Version)
	if isPinned && isCached(p.folderOf(a)) {
		return p.folderOf(a), nil
	}
	if !a.isOCI() {
		resolved, err := p.resolve(pool, a)
		if err != nil {
			return "", err
		}
		if !isPinned {
			a.Version = resolved
		}
	}
	unlock, err := p.lock(pool.Context(), a)
	if err != nil {
		return "", err
	}
	defer unlock()
	if (isPinned || !a.isOCI()) && isCached(p.folderOf(a)) {
		return p.folderOf(a), nil
	}
	return p.download(pool, a)
}

// folderOf takes an address with a digest or an exact version. Only in a registry is "v1.0.0" not "1.0.0".
func (p *Program) folderOf(a Address) string {
	switch {
	case a.Digest != "":
		a.Version = ""
	case !a.isOCI():
		a.Version = strings.TrimPrefix(a.Version, "v")
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", a.repository()+"/"+a.Name, a.Version, a.Digest))
	return filepath.Join(p.Cache, fmt.Sprintf("%x", sum[:16]))
}

func isCached(folder string) bool {
	_, err := os.Stat(filepath.Join(folder, "Chart.yaml"))
	return err == nil
}

// lock has runs in parallel take turns at a chart. Where there are no locks, each pulls it, which does no harm.
func (p *Program) lock(ctx context.Context, a Address) (unlock func(), err error) {
	if err := os.MkdirAll(p.Cache, 0o700); err != nil {
		return nil, fmt.Errorf("cannot write to the cache: %w", err)
	}
	lock := flock.New(p.folderOf(a) + ".lock")
	waiting, stop := context.WithTimeout(ctx, 2*p.timeout)
	defer stop()
	_, _ = lock.TryLockContext(waiting, 50*time.Millisecond)
	return func() { _ = lock.Close() }, context.Cause(ctx)
}

func (p *Program) download(pool *worker.Pool, a Address) (folder string, err error) {
	work, err := os.MkdirTemp(p.Cache, "pulling-")
	if err != nil {
		return "", fmt.Errorf("cannot write to the cache: %w", err)
	}
	defer os.RemoveAll(work)
	if err := p.pull(pool, a, work); err != nil {
		return "", err
	}
	entries, err := os.ReadDir(work)
	if len(entries) != 1 {
		return "", errors.Join(errors.New("helm wrote no chart"), err)
	}
	archive, unpacked := entries[0].Name(), filepath.Join(work, "unpacked")
	if a.isOCI() && !IsExact(a.Version) { // Helm has resolved the range
		a.Version = strings.TrimSuffix(strings.TrimPrefix(archive, path.Base(a.Name)+"-"), ".tgz")
	}
	if err := unpack(filepath.Join(work, archive), unpacked); err != nil {
		return "", err
	}
	folder = p.folderOf(a)
	if !isCached(folder) {
		_ = os.RemoveAll(folder) // a cleaner of caches may have left a part
	}
	if err := os.Rename(unpacked, folder); err != nil && !isCached(folder) {
		return "", err
	}
	return folder, nil
}

var errNoChart = errors.New("what it sent is no chart's archive")

// unpack takes the regular files below the archive's one folder.
func unpack(archive, folder string) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return errNoChart
	}
	var size int64
	for reader, count := tar.NewReader(unzipped), 0; ; count++ {
		header, err := reader.Next()
		switch {
		case errors.Is(err, io.EOF) && isCached(folder):
			return nil
		case err != nil:
			return errNoChart
		}
		if size += header.Size; size > largestChart || count > mostFiles {
			return &unusableError{errLargeChart}
		}
		_, name, _ := strings.Cut(strings.ReplaceAll(header.Name, `\`, "/"), "/")
		if header.Typeflag == tar.TypeReg && filepath.IsLocal(name) && !steersReading(name) {
			if err := writeFile(filepath.Join(folder, name), reader); err != nil {
				return err
			}
		}
	}
}

// steersReading is true of the files that would hide others in a folder, and that do nothing in an archive.
func steersReading(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return part == ".git" || part == ".gitignore" || part == ".helmignore"
	})
}

func writeFile(path string, from io.Reader) error {
	text, err := io.ReadAll(from)
	if err != nil {
		return errNoChart
	}
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, text, 0o600))
}
