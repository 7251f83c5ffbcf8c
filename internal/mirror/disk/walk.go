package disk

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"
)

// Walk visits the regular files of a folder and its subfolders, in no order,
// passing over hidden ones. Unlike fs.WalkDir it does not hold a whole
// directory, which may have a million entries, in memory.
func Walk(folder fs.FS, visit func(name string, info fs.FileInfo) error) error {
	return walk(folder, ".", visit)
}

func walk(folder fs.FS, name string, visit func(string, fs.FileInfo) error) error {
	dir, err := folder.Open(name)
	if err != nil {
		return err
	}
	defer dir.Close()
	for {
		entries, err := dir.(fs.ReadDirFile).ReadDir(1024)
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		for _, entry := range entries {
			if err := walkEntry(folder, path.Join(name, entry.Name()), entry, visit); err != nil {
				return err
			}
		}
	}
}

func walkEntry(folder fs.FS, name string, entry fs.DirEntry, visit func(string, fs.FileInfo) error) error {
	switch {
	case strings.HasPrefix(entry.Name(), "."), entry.Name() == "lost+found":
		return nil
	case entry.IsDir():
		return walk(folder, name, visit)
	case !entry.Type().IsRegular():
		return nil
	}
	info, err := entry.Info()
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return visit(name, info)
}
