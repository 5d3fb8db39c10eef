package location

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"
)

const (
	timeout    = 30 * time.Second // for one try
	tries      = 3
	firstPause = 500 * time.Millisecond // it doubles with each try
	keptFor    = 24 * time.Hour
)

// server is the store behind a URL.
type server struct {
	client http.Client
	pause  time.Duration
	cache  string
	// outage is the first failure that outlasted its tries. It ends the run, so no other kind waits through the same.
	outage atomic.Pointer[error]
}

func newServer(p pattern, cache string) (*server, error) {
	start, varies := p.fixedStart()
	address, err := url.Parse(start)
	switch {
	case err != nil: // its text may quote the password
		return nil, errors.New("it is not a valid URL; check its host and port, and percent-encode its password")
	case address.Host == "", varies && address.Path == "" && !strings.Contains(start, "?"):
		return nil, errors.New("write its host in full, followed by a slash: a manifest must not choose the server")
	}
	client := http.Client{Timeout: timeout, CheckRedirect: stayOnHost}
	return &server{client: client, pause: firstPause, cache: cache}, nil
}

// stayOnHost follows a redirect only within the server that the user named.
func stayOnHost(next *http.Request, before []*http.Request) error {
	const most = 10
	if first := before[0].URL; next.URL.Host != first.Host || next.URL.Scheme != first.Scheme || len(before) > most {
		return http.ErrUseLastResponse
	}
	return nil
}

func (*server) show(name string) string { return WithoutCredentials(name) }

func (*server) matches(string) []string { return nil }

// read keeps only what is accepted, so a bad answer does not outlast the run.
func (s *server) read(address string, accept func([]byte) error) error {
	kept := filepath.Join(s.cache, fmt.Sprintf("%x.json", sha256.Sum256([]byte(address))))
	if s.cache != "" && isFresh(kept) && (disk{}).read(kept, accept) == nil {
		return nil
	}
	text, err := s.download(address)
	if err != nil {
		return err
	}
	if err := accept(text); err != nil {
		return err
	}
	if s.cache != "" {
		_ = keep(kept, text) // a cache that cannot be written costs only time
	}
	return nil
}

func isFresh(path string) bool {
	info, err := os.Stat(path)
	return err == nil && time.Since(info.ModTime()).Abs() < keptFor
}

// keep writes a file whole or not at all, since other runs may be reading it.
func keep(path string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "partial-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(text)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

func (s *server) download(address string) ([]byte, error) {
	for try := 1; ; try++ {
		if earlier := s.outage.Load(); earlier != nil {
			return nil, *earlier
		}
		text, mayPass, err := s.get(address)
		if !mayPass {
			return text, err
		}
		if try == tries {
			err = fmt.Errorf("%w, after %d tries", err, tries)
			s.outage.Store(&err)
			return nil, err
		}
		time.Sleep(s.pause << (try - 1))
	}
}

// get makes one request. mayPass is set for a failure that is worth another.
func (s *server) get(address string) (text []byte, mayPass bool, err error) {
	response, err := s.client.Get(address)
	if err != nil {
		return nil, true, errors.Unwrap(err) // the wrapper repeats the URL, with its query
	}
	defer response.Body.Close()
	switch status := response.StatusCode; {
	case status == http.StatusOK:
		text, err = readAll(response.Body)
		return text, err != nil && !errors.Is(err, errTooLarge), err
	case status == http.StatusNotFound:
		return nil, false, fs.ErrNotExist
	case response.Header.Get("Location") != "":
		return nil, false, fmt.Errorf("it redirects to %s; if you trust that server, name it in the location",
			WithoutCredentials(response.Header.Get("Location")))
	default:
		mayPass = status >= http.StatusInternalServerError || status == http.StatusTooManyRequests
		return nil, mayPass, fmt.Errorf("the server answered %d %s", status, http.StatusText(status))
	}
}
