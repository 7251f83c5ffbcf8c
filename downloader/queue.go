package downloader

import (
	"sync"
	"sync/atomic"

	"github.com/harvest/harvest/internal/fetch"
)

// maxQueued is how many bytes of listed records may wait. Beyond it the listing
// waits too, so that a slow server, disk or modifier cannot fill memory.
const maxQueued = 48 << 20

// allQueued is the weight of the queues of all sources. Past twice maxQueued, each
// keeps only enough for its workers.
var allQueued atomic.Int64

// queue runs jobs in one lane for each host, so that a slow host holds up only
// its own.
type queue struct {
	mu      sync.Mutex
	room    sync.Cond
	weight  int
	lanes   map[string]*lane
	running sync.WaitGroup
	// active bounds the jobs under way, each with its buffers, however many hosts there are.
	active chan struct{}
}

type lane struct {
	jobs    []job
	workers int
}

type job struct {
	weight int
	do     func()
}

func newQueue() *queue {
	q := &queue{lanes: map[string]*lane{}, active: make(chan struct{}, fetch.MaxWorkers)}
	q.room.L = &q.mu
	return q
}

// add queues do on url's host, where up to width jobs run at once. It never
// waits, so jobs may add jobs.
func (q *queue) add(url string, width, weight int, do func()) {
	host := fetch.HostOf(url)
	q.mu.Lock()
	defer q.mu.Unlock()
	l := q.lanes[host]
	if l == nil {
		l = new(lane)
		q.lanes[host] = l
	}
	l.jobs, q.weight = append(l.jobs, job{weight, do}), q.weight+weight
	allQueued.Add(int64(weight))
	if l.workers < width {
		l.workers++
		q.running.Go(func() { q.work(l) })
	}
}

func (q *queue) work(l *lane) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(l.jobs) > 0 {
		next := l.jobs[0]
		l.jobs[0], l.jobs = job{}, l.jobs[1:]
		q.mu.Unlock()
		q.active <- struct{}{}
		next.do()
		<-q.active
		allQueued.Add(-int64(next.weight))
		q.mu.Lock()
		q.weight -= next.weight
		q.room.Signal()
	}
	l.workers--
}

func (q *queue) waitForRoom() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.weight > maxQueued || q.weight > maxQueued/32 && allQueued.Load() > 2*maxQueued {
		q.room.Wait()
	}
}

func (q *queue) wait() { q.running.Wait() }
