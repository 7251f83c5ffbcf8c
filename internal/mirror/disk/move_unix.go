//go:build unix

package disk

import (
	"os"
	"path"

	"golang.org/x/sys/unix"
)

// mover renames staged files between open folders. That takes one system call,
// where os.Root takes six. As each name is one part of a path, and renaming
// follows no link, it cannot lead outside.
type mover struct {
	root         *os.Root
	staging, top *os.File
}

func newMover(root *os.Root) (*mover, error) {
	staging, err := root.Open(stagingDir)
	if err != nil {
		return nil, err
	}
	top, err := root.Open(".")
	if err != nil {
		staging.Close()
		return nil, err
	}
	return &mover{root, staging, top}, nil
}

func (m *mover) move(staged Staged, name string) (err error) {
	folder := m.top
	if parent := path.Dir(name); parent != "." {
		if folder, err = m.root.OpenFile(parent, os.O_RDONLY|unix.O_DIRECTORY|plainFile, 0); err != nil {
			return err
		}
		defer folder.Close()
	}
	for err = unix.EINTR; err == unix.EINTR; { // as network file systems may answer
		err = unix.Renameat(int(m.staging.Fd()), path.Base(staged.Name), int(folder.Fd()), path.Base(name))
	}
	if err != nil {
		return &os.LinkError{Op: "rename", Old: staged.Name, New: name, Err: err}
	}
	return nil
}

func (m *mover) close() {
	m.staging.Close()
	m.top.Close()
}
