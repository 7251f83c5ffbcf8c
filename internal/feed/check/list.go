package check

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// stateFolder holds a harvest's own bookkeeping.
const stateFolder = ".harvest"

// list returns the .xml files below dir and the folders that it could not
// enter, in the order of their paths. It takes in more than disk.Walk, because a
// web server or a catalog's own loader also finds links and hidden files.
func list(ctx context.Context, dir string) ([]File, error) {
	root, err := resolve(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot read the folder %s: %s", dir, withoutPath(err))
	}
	if info, err := os.Stat(root); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder: name the folder that holds the records", dir)
	}
	var files []File
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		relative := strings.TrimPrefix(path[len(root):], string(filepath.Separator))
		f := File{Path: filepath.ToSlash(relative)}
		switch {
		case err != nil && path == root:
			return fmt.Errorf("cannot read the folder %s: %s", dir, withoutPath(err))
		case err != nil && isHidden(f.Path): // nothing there would be published
		case err != nil:
			files = append(files, folderWith(f.Path, unreadable, withoutPath(err)))
		case entry.IsDir():
			if entry.Name() == stateFolder && path != root {
				return fs.SkipDir
			}
		case entry.Type()&fs.ModeSymlink != 0 && isFolder(path):
			// Links are not followed, as they may loop. One that stays inside loses nothing.
			if leadsOutside(root, path) {
				files = append(files, folderWith(f.Path, linkedFolder, ""))
			}
		case strings.EqualFold(filepath.Ext(path), ".xml"):
			if entry.Type()&fs.ModeSymlink != 0 {
				f.add(notPublished, "it is a link")
			} else if isHidden(f.Path) {
				f.add(notPublished, "it is hidden")
			}
			files = append(files, f)
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(files, func(f File) bool { return !f.isFolder }) {
		return nil, noRecords(dir, files)
	}
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return files, nil
}

// isHidden reports whether publishing passes over a path because of its name.
func isHidden(path string) bool {
	return strings.Contains("/"+path, "/.") || strings.Contains("/"+path+"/", "/lost+found/")
}

func noRecords(dir string, skipped []File) error {
	if len(skipped) > 0 {
		return fmt.Errorf("no records (.xml files) in %s; %q was not entered: %s",
			dir, skipped[0].Path, skipped[0].Problems[0].Message)
	}
	return fmt.Errorf("no records (.xml files) in %s or its subfolders", dir)
}

func folderWith(path string, rule *Rule, detail string) File {
	f := File{Path: path + "/", isFolder: true}
	f.add(rule, detail)
	return f
}

func resolve(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func leadsOutside(root, link string) bool {
	target, err := resolve(link)
	if err != nil {
		return true
	}
	relative, err := filepath.Rel(root, target)
	return err != nil || !filepath.IsLocal(relative)
}
