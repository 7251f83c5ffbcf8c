// Package digest identifies keys and contents by the first 96 bits of XXH3-128.
package digest

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"

	"github.com/zeebo/xxh3"
)

// Sum is a hash. Its text form is 24 hexadecimal digits.
type Sum [12]byte

// Bytes hashes data.
func Bytes(data []byte) Sum {
	full := xxh3.Hash128(data).Bytes()
	return Sum(full[:])
}

// Strings hashes a sequence of strings, keeping their boundaries apart.
func Strings(parts ...string) Sum {
	var buf [512]byte
	joined := buf[:0]
	for _, part := range parts {
		joined = append(append(joined, part...), 0)
	}
	return Bytes(joined)
}

// IsZero reports whether s is the zero Sum, which stands for "none".
func (s Sum) IsZero() bool { return s == Sum{} }

// Short returns the first 64 bits, which are zero for the zero Sum.
func (s Sum) Short() uint64 { return binary.LittleEndian.Uint64(s[:]) }

// Compare orders sums by their bytes.
func (s Sum) Compare(other Sum) int { return bytes.Compare(s[:], other[:]) }

func (s Sum) String() string { return hex.EncodeToString(s[:]) }

// MarshalText implements encoding.TextMarshaler.
func (s Sum) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, s[:]), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Sum) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(s)) {
		return errors.New("a hash must have 24 digits")
	}
	_, err := hex.Decode(s[:], text)
	return err
}

// Set remembers strings by their hash, so that a million long keys stay small.
type Set map[Sum]struct{}

// Add adds key and reports whether it is new.
func (s Set) Add(key string) bool {
	before := len(s)
	s[Strings(key)] = struct{}{}
	return len(s) > before
}
