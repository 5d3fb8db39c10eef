package folder

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// This file searches the whole folder for what SOPS has encrypted.

// encryptedElsewhere returns the encrypted objects of every file in and below the folder, other than the
// skipped ones and the inputs. A link to a file counts as that file. A link to a folder is not followed.
func (p *plan) encryptedElsewhere(skipped map[string]bool) (encrypted []content, err error) {
	if p.root == nil {
		return nil, nil
	}
	err = fs.WalkDir(p.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return p.cannotSearch(name, err)
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case skipped[name] || !p.isOtherFile(name) || !p.mayHoldCiphertext(name):
			return nil
		}
		text, err := os.ReadFile(p.shown(name))
		if err != nil {
			return p.cannotSearch(name, err)
		}
		for _, c := range contentsOf(name, text) {
			if c.isEncrypted {
				c.isForeign = true
				encrypted = append(encrypted, c)
			}
		}
		return nil
	})
	return encrypted, err
}

func (p *plan) cannotSearch(name string, err error) error {
	return fmt.Errorf("%w; it may hold an object that is encrypted with SOPS, and --force goes ahead",
		p.failed("read", name, err))
}

// isOtherFile reports whether a name leads to a regular file that is no input, or may do so.
func (p *plan) isOtherFile(name string) bool {
	info, err := os.Stat(p.shown(name))
	if err != nil {
		return errors.Is(err, fs.ErrPermission)
	}
	return info.Mode().IsRegular() && !p.isInput(info)
}

// encryptedPrefixInUTF16 fits either byte order. PowerShell saves the output of sops as UTF-16.
const encryptedPrefixInUTF16 = "E\x00N\x00C\x00["

// mayHoldCiphertext reports whether a file has the prefix of an encrypted value, or cannot be read.
// It reads a block at a time, since the folder may have large files of any sort.
func (p *plan) mayHoldCiphertext(name string) bool {
	file, err := os.Open(p.shown(name))
	if err != nil {
		return true
	}
	defer file.Close()
	const overlap = len(encryptedPrefixInUTF16)
	block := make([]byte, 8<<10)
	for offset := 0; ; offset += len(block) - overlap {
		n, err := file.ReadAt(block, int64(offset))
		text := block[:n]
		if bytes.Contains(text, []byte(encryptedPrefix)) || bytes.Contains(text, []byte(encryptedPrefixInUTF16)) {
			return true
		}
		if err != nil {
			return !errors.Is(err, io.EOF)
		}
	}
}
