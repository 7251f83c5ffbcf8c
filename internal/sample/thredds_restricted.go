package sample

import (
	"cmp"
	"net/http"
	"strconv"
	"sync"
)

const signInPath = "restrictedAccess/restrictedDatasetUser"

// logins are the servlet sessions through which a [Thredds] opens restricted datasets.
type logins struct {
	mu       sync.Mutex
	sessions map[string]*login
	created  int
}

type login struct {
	signedIn bool
	wanted   string // the URL to go back to; a session has room for one
}

// EndSessions signs every client out, as a restart does.
func (t *Thredds) EndSessions() {
	t.logins.mu.Lock()
	defer t.logins.mu.Unlock()
	clear(t.logins.sessions)
}

// take removes the request's session, or makes a new one.
func (l *logins) take(r *http.Request) (id string, session *login) {
	if cookie, err := r.Cookie("JSESSIONID"); err == nil && l.sessions[cookie.Value] != nil {
		id, session = cookie.Value, l.sessions[cookie.Value]
		delete(l.sessions, id)
	}
	return id, cmp.Or(session, new(login))
}

// put stores a session, under a new id if it has none.
func (l *logins) put(w http.ResponseWriter, id string, session *login) {
	if id == "" {
		l.created++
		id = strconv.Itoa(l.created)
		http.SetCookie(w, &http.Cookie{Name: "JSESSIONID", Value: id, Path: "/thredds", HttpOnly: true})
	}
	l.sessions[id] = session
}

// authorize reports whether the client has signed in. If not, it names the page
// for that, and ignores any credentials that the request has.
func (l *logins) authorize(w http.ResponseWriter, r *http.Request) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	id, session := l.take(r)
	if l.put(w, id, session); !session.signedIn {
		session.wanted = origin(r) + r.URL.RequestURI()
		w.Header().Set("Location", origin(r)+"/thredds/"+signInPath)
	}
	return session.signedIn
}

func (t *Thredds) serveSignIn(w http.ResponseWriter, r *http.Request) {
	if user, password, _ := r.BasicAuth(); user == "" || user != t.options.User || password != t.options.Password {
		w.Header().Set("WWW-Authenticate", `Basic realm="THREDDS Data Server"`)
		sendErrorPage(w, http.StatusUnauthorized, "The request lacks valid authentication credentials.")
		return
	}
	t.logins.mu.Lock()
	defer t.logins.mu.Unlock()
	_, session := t.logins.take(r)
	session.signedIn = true
	t.logins.put(w, "", session) // Tomcat changes the id on signing in
	if session.wanted == "" {
		sendErrorPage(w, http.StatusForbidden, "Not authorized to access this dataset.")
		return
	}
	http.Redirect(w, r, session.wanted, http.StatusTemporaryRedirect)
}
