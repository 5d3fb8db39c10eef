package report

import (
	"os"
	"path/filepath"
)

// slashPath returns a path as a forge matches it with a repository's files.
func slashPath(file string) string { return filepath.ToSlash(filepath.Clean(file)) }

// repositoryRoot returns the top of the git repository that the run is in, or else the working folder.
func repositoryRoot() string {
	here, _ := os.Getwd() // without it, paths stay as they are
	for folder := here; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Lstat(filepath.Join(folder, ".git")); err == nil {
			return folder
		}
	}
	return here
}

// relativePath returns a file's path from the root. A name that is no file's, such as <stdin>, stays as it is.
func relativePath(root, file string) string {
	if _, err := os.Lstat(file); err != nil {
		return slashPath(file)
	}
	absolute, _ := filepath.Abs(file) // Rel then fails too
	relative, err := filepath.Rel(root, absolute)
	if err != nil {
		return slashPath(file)
	}
	return slashPath(relative)
}
