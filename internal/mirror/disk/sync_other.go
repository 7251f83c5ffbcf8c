//go:build !linux

package disk

func (d *Dir) syncFileSystem(int) (synced bool, err error) { return false, nil }
