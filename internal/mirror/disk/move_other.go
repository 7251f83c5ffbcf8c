//go:build !unix

package disk

import "os"

// mover renames staged files.
type mover struct{ root *os.Root }

func newMover(root *os.Root) (*mover, error) { return &mover{root}, nil }

func (m *mover) move(staged Staged, name string) error { return m.root.Rename(staged.Name, name) }

func (m *mover) close() {}
