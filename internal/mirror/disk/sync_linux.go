package disk

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// syncFileSystem syncs the folder's whole file system if that beats syncing so
// many files one by one. For a few it would only wait on other programs' data.
func (d *Dir) syncFileSystem(files int) (synced bool, err error) {
	if files < 64 {
		return false, nil
	}
	dir, err := d.root.Open(".")
	if err != nil {
		return true, err
	}
	defer dir.Close()
	var stat unix.Statfs_t
	if unix.Fstatfs(int(dir.Fd()), &stat) != nil || stat.Type == unix.FUSE_SUPER_MAGIC { // FUSE ignores syncfs
		return false, nil
	}
	err = unix.Syncfs(int(dir.Fd()))
	return !errors.Is(err, errors.ErrUnsupported), os.NewSyscallError("syncfs", err)
}
