package dap

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/harvest/harvest/internal/record/cf"
)

var (
	errTable  = errors.New("the reply holds a table, which was not asked for")
	errExcess = errors.New("the reply holds more values than it declares")
)

// decoder reads binary values. It allocates only for values that are there,
// whatever count a reply claims, and reads nothing after its first error.
type decoder struct {
	data  []byte
	order binary.ByteOrder
	err   error
}

func (d *decoder) fail(err error) {
	if d.err == nil {
		d.err = err
	}
	d.data = nil
}

// take returns the bytes of count items, or none if they are not all there.
func (d *decoder) take(count, size int) []byte {
	if count > len(d.data)/size {
		d.fail(errCutOff)
		return nil
	}
	taken := d.data[:count*size]
	d.data = d.data[count*size:]
	return taken
}

// length reads a count of 4 or 8 bytes.
func (d *decoder) length(size int) int {
	return int(min(d.unsigned(d.take(1, size)), math.MaxInt32))
}

func (d *decoder) unsigned(b []byte) uint64 {
	switch len(b) {
	case 1:
		return uint64(b[0])
	case 2:
		return uint64(d.order.Uint16(b))
	case 4:
		return uint64(d.order.Uint32(b))
	case 8:
		return d.order.Uint64(b)
	}
	return 0
}

func (d *decoder) numbers(kind cf.Type, count int) []float64 {
	size := kind.Bytes()
	data := d.take(count, size)
	numbers := make([]float64, len(data)/size)
	number := func(bits uint64) float64 { return float64(bits) }
	switch kind {
	case cf.Float32:
		number = func(bits uint64) float64 { return float64(math.Float32frombits(uint32(bits))) }
	case cf.Float64:
		number = math.Float64frombits
	case cf.Int8, cf.Int16, cf.Int32, cf.Int64:
		unused := 64 - 8*size
		number = func(bits uint64) float64 { return float64(int64(bits<<unused) >> unused) }
	}
	for i := range numbers {
		numbers[i] = number(d.unsigned(data[i*size : (i+1)*size]))
	}
	return numbers
}

// strings reads strings that each follow their length, and are padded to a multiple of align.
func (d *decoder) strings(count, lengthSize, align int) (all []string) {
	for ; count > 0 && d.err == nil; count-- {
		length := d.length(lengthSize)
		all = append(all, cleanText(string(d.take(length, 1))))
		d.take(-length&(align-1), 1)
	}
	return all
}
