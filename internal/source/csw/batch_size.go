package csw

import (
	"errors"
	"math"
	"sync/atomic"
)

// maxBulk is the size at which a reply with several records is given up.
const maxBulk = 32 << 20

// ErrTooMany says that the records asked for do not fit into one reply.
// [Client.Fit] then tells how many to try.
var ErrTooMany = errors.New("the records are too large to be sent together")

// batchSize learns from replies how many records to ask for at a time, as nothing
// tells their size beforehand. It aims at half the limit.
type batchSize struct {
	records atomic.Int64 // zero until there has been a reply
}

func (b *batchSize) fit() int {
	if records := b.records.Load(); records > 0 {
		return int(records)
	}
	return math.MaxInt32
}

// received at most doubles the size, as the records that once made a reply too
// large may still lie ahead.
func (b *batchSize) received(records, size int, limit int64) {
	if records > 0 {
		room := limit / 2 / int64(size/records+1)
		b.records.Store(max(1, min(room, int64(max(b.fit(), 2*records)))))
	}
}

// overran cuts the size to an eighth, since each wrong guess costs the server a whole reply.
func (b *batchSize) overran(asked int) { b.records.Store(int64(max(1, min(b.fit(), asked/8)))) }
