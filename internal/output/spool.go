package output

import (
	"bytes"
	"fmt"
	"io"
	"os"
)

// spool keeps text until the input has ended: the first few megabytes in
// memory, and the rest in a temporary file.
type spool struct {
	held int // bytes in memory
	file *os.File
	size int64 // of the file
}

const spoolMemory = 4 << 20

func (s *spool) add(text []byte) (*io.SectionReader, error) {
	size := int64(len(text))
	if s.held+len(text) <= spoolMemory {
		s.held += len(text)
		return io.NewSectionReader(bytes.NewReader(bytes.Clone(text)), 0, size), nil
	}
	if err := s.write(text); err != nil {
		return nil, fmt.Errorf("keeping the documents in a temporary file (TMPDIR says where): %w", err)
	}
	s.size += size
	return io.NewSectionReader(s.file, s.size-size, size), nil
}

func (s *spool) write(text []byte) (err error) {
	if s.file == nil {
		s.file, err = os.CreateTemp("", "yamlsplit-")
		if err != nil {
			return err
		}
		// Unlinked at once, so that it is gone however the process ends. Windows refuses until close.
		_ = os.Remove(s.file.Name())
	}
	_, err = s.file.Write(text)
	return err
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}
