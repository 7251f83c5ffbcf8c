package xmlscan

import "bytes"

// delimit tells the kind and size of the token that text starts with, and checks
// nothing. The size is zero if text ends first, and the kind if it starts no token.
func delimit(text []byte) (kind TokenKind, size int) {
	switch {
	case len(text) == 0 || text[0] != '<':
		return Text, max(bytes.IndexByte(text, '<'), 0)
	case len(text) < len("<a>"):
		return Start, tagSize(text)
	case text[1] == '/':
		return End, bytes.IndexByte(text, '>') + 1
	case text[1] == '?':
		return ProcInst, sizeThrough(text, len("<?"), "?>")
	case text[1] != '!':
		return Start, tagSize(text)
	case text[2] == '-':
		return Comment, sizeThrough(text, len("<!--"), "-->")
	case text[2] == '[':
		return CData, sizeThrough(text, len("<!["), "]]>")
	case text[2] == 'D', text[2] == 'd':
		return Doctype, doctypeSize(text)
	}
	return 0, len("<!")
}

// sizeThrough measures text up to and including the first end after from.
func sizeThrough(text []byte, from int, end string) int {
	if i := bytes.Index(text[min(from, len(text)):], []byte(end)); i >= 0 {
		return from + i + len(end)
	}
	return 0
}

func tagSize(text []byte) int {
	for i := 1; i < len(text); i++ {
		switch c := text[i]; c {
		case '>':
			return i + 1
		case '"', '\'':
			quoted := bytes.IndexByte(text[i+1:], c)
			if quoted < 0 {
				return 0
			}
			i += quoted + 1
		}
	}
	return 0
}

// doctypeSize passes over an internal subset, in whose literals, comments and
// processing instructions a > ends nothing.
func doctypeSize(text []byte) int {
	for i, depth := 0, 0; i < len(text); {
		size := 1
		switch rest := text[i:]; {
		case rest[0] == '"', rest[0] == '\'':
			size = sizeThrough(rest, 1, string(rest[:1]))
		case bytes.HasPrefix(rest, []byte("<!--")), bytes.HasPrefix(rest, []byte("<?")):
			_, size = delimit(rest)
		case rest[0] == '<':
			depth++
		case rest[0] == '>':
			if depth--; depth == 0 {
				return i + 1
			}
		}
		if size == 0 {
			break
		}
		i += size
	}
	return 0
}

// nextToken cuts the first token from text that has been checked.
func nextToken(text []byte) (kind TokenKind, token, rest []byte) {
	kind, size := delimit(text)
	if size == 0 {
		size = len(text)
	}
	return kind, text[:size], text[size:]
}

// nextAttr cuts the first attribute from the rest of a start tag that has been
// checked. The attribute has no Name if there is none, and never a Space or Span.
func nextAttr(text []byte) (a Attr, rest []byte) {
	start := skipSpace(text)
	if start[0] == '>' || start[0] == '/' {
		return Attr{}, text
	}
	size, local := qualifiedName(start)
	value, rest, _ := quotedValue(start[size:])
	return Attr{Name: start[:size], Local: start[local:size], Raw: value}, rest
}

func findAttr(text []byte, local string) (a Attr, found bool) {
	for len(text) > len(local) {
		if a, text = nextAttr(text); a.Name == nil {
			break
		} else if string(a.Local) == local && !bytes.HasPrefix(a.Name, []byte("xmlns:")) {
			return a, true
		}
	}
	return Attr{}, false
}
