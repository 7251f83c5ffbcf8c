package xmlscan

import (
	"encoding/binary"
	"math/bits"
)

// Most of a scan goes to names and text, so these read eight bytes at a time.
// Each marks bytes in their top bit, and only the first mark is reliable.
const (
	ones = 0x0101010101010101
	tops = 0x80 * ones
)

func firstMarked(marks uint64) int { return bits.TrailingZeros64(marks&tops) / 8 }

// letters counts the ASCII letters that the eight bytes of word start with.
func letters(word []byte) int {
	w := binary.LittleEndian.Uint64(word) | 0x20*ones // lower case
	return firstMarked(w | (w - 'a'*ones) | (w + (0x7F-'z')*ones))
}

// printable counts the bytes that word starts with which are ASCII, no control
// characters, and none of & < ].
func printable(word []byte) int {
	w := binary.LittleEndian.Uint64(word)
	return firstMarked(w | (w - ' '*ones) | ((w ^ '&'*ones) - ones) | ((w ^ '<'*ones) - ones) | ((w ^ ']'*ones) - ones))
}

// plainLength counts the plain bytes that text starts with.
func plainLength(text []byte) (i int) {
	for i < len(text) && class[text[i]]&plain != 0 {
		i++
		for n := 8; n == 8 && i+8 <= len(text); i += n {
			n = printable(text[i:])
		}
	}
	return i
}

// asciiNameLength counts the ASCII name characters that text starts with.
func asciiNameLength(text []byte) (i int) {
	for i < len(text) && class[text[i]]&namePart != 0 {
		i++
		for n := 8; n == 8 && i+8 <= len(text); i += n {
			n = letters(text[i:])
		}
	}
	return i
}
