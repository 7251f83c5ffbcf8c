package sample

import "testing"

func TestFolder(t *testing.T) {
	for style, link := range map[ListingStyle]string{
		Apache: `<a href="record_00000.xml">`,
		Nginx:  `<a href="record_00000.xml">`,
		IIS:    `<A HREF="/waf/a%20b/record_00000.xml">`,
		ERDDAP: `<a href="record&#x5f;00000&#x2e;xml">`,
	} {
		folder := NewFolder(FolderOptions{Style: style})
		folder.Put(Files("a b", 2)...)
		folder.Delete("a b/record_00001.xml")
		expect(t, get(folder, "/waf"), 301, "/waf/")
		expect(t, get(folder, "/waf/"), 200, "a%20b", "!record")
		expect(t, get(folder, "/waf/a%20b/"), 200, link, "!00001")
		expect(t, get(folder, "/waf/none/"), 404)

		const file = "/waf/a%20b/record_00000.xml"
		expect(t, get(folder, file, "If-None-Match", get(folder, file).Header().Get("ETag")), 304)
	}
}
