package sample

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"hash/crc32"
	"net/http"
	"strings"
)

// Bucket serves the folder's files as the S3 bucket "waf". Its listings have
// PageSize keys, or else 1,000.
func (f *Folder) Bucket() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Amz-Request-Id", "1")
		if r.URL.Path == folderRoot {
			f.sendKeys(w, r)
			return
		}
		// S3 has no folders, and reads a + as a space.
		f.mu.RLock()
		file, found := f.files[strings.TrimPrefix(r.URL.Path, folderRoot)]
		f.mu.RUnlock()
		if !found || strings.Contains(r.URL.EscapedPath(), "+") {
			send(w, http.StatusNotFound, "application/xml", []byte("<Error><Code>NoSuchKey</Code><Message>The specified key does not exist.</Message></Error>"))
			return
		}
		f.serveFile(w, r, file)
	})
}

func (f *Folder) sendKeys(w http.ResponseWriter, r *http.Request) {
	prefix, after, isV2 := r.FormValue("prefix"), r.FormValue("marker"), r.FormValue("list-type") == "2"
	if isV2 {
		token, _ := base64.StdEncoding.DecodeString(r.FormValue("continuation-token"))
		after = string(token)
	}
	body := []byte(`<?xml version="1.0" encoding="UTF-8"?>` + "\n" + `<ListBucketResult xmlns="http://s3.amazonaws.com/doc/2006-03-01/"><Name>waf</Name>`)
	room, truncated := cmp.Or(f.options.PageSize, 1000), false
	for _, file := range f.Files() {
		rest, matches := strings.CutPrefix(file.Path, prefix)
		key, entry := file.Path, fmt.Sprintf(`<Contents><Key>%s</Key><LastModified>%s</LastModified><ETag>&quot;%x&quot;</ETag></Contents>`,
			escape(file.Path), file.Modified.UTC().Format("2006-01-02T15:04:05.000Z"), crc32.ChecksumIEEE(file.Body))
		if folder, _, nested := strings.Cut(rest, "/"); nested && r.FormValue("delimiter") == "/" {
			key = prefix + folder + "/"
			entry = "<CommonPrefixes><Prefix>" + escape(key) + "</Prefix></CommonPrefixes>"
		}
		if !matches || key <= after {
			continue
		}
		if truncated = room == 0; truncated {
			break
		}
		body, after, room = append(body, entry...), key, room-1
	}
	if truncated && isV2 { // version 1 leaves the client to take the last key
		body = fmt.Appendf(body, "<NextContinuationToken>%s</NextContinuationToken>", base64.StdEncoding.EncodeToString([]byte(after)))
	}
	send(w, http.StatusOK, "application/xml", fmt.Appendf(body, "<IsTruncated>%t</IsTruncated></ListBucketResult>", truncated))
}
