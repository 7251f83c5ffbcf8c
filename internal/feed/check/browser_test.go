//go:build unix

package check

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"
)

// browser drives one tab of a headless Chromium through the DevTools protocol,
// which on a pair of pipes is JSON objects that end in a zero byte.
type browser struct {
	t        *testing.T
	commands *os.File
	replies  *bufio.Reader
	session  string
	lastID   int
}

// patience is long, as it only ends a test that has failed already.
const patience = time.Minute

func newBrowser(t *testing.T) *browser {
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("there is no chromium on PATH")
	}
	commandsIn, commands, err := os.Pipe()
	must(t, err)
	replies, repliesOut, err := os.Pipe()
	must(t, err)
	profile, err := os.MkdirTemp("", "chromium") // t.TempDir fails a test if a dying process still writes there
	must(t, err)
	chromium := exec.Command(program, "--headless", "--remote-debugging-pipe", "--user-data-dir="+profile,
		"--disable-gpu", "--disable-dev-shm-usage", "--no-first-run", "--disable-quic", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND")
	if os.Geteuid() == 0 { // it refuses to start otherwise
		chromium.Args = append(chromium.Args, "--no-sandbox")
	}
	chromium.ExtraFiles, chromium.SysProcAttr = []*os.File{commandsIn, repliesOut}, &syscall.SysProcAttr{Setpgid: true}
	must(t, chromium.Start())
	commandsIn.Close()
	repliesOut.Close()
	t.Cleanup(func() {
		syscall.Kill(-chromium.Process.Pid, syscall.SIGKILL)
		chromium.Wait()
		commands.Close()
		replies.Close()
		os.RemoveAll(profile)
	})
	must(t, replies.SetDeadline(time.Now().Add(5*patience)))

	b := &browser{t: t, commands: commands, replies: bufio.NewReader(replies)}
	tab := b.call("Target.createTarget", `{"url": "about:blank"}`).TargetID
	b.session = b.call("Target.attachToTarget", `{"targetId": %q, "flatten": true}`, tab).SessionID
	b.call("Runtime.enable", `{}`)
	b.call("Emulation.setFocusEmulationEnabled", `{"enabled": true}`)
	return b
}

// result has the fields that are read of any command's result.
type result struct {
	TargetID, SessionID string
	Result              struct{ Value string }
}

// call sends a command whose parameters are formatted JSON. An exception in the page fails the test.
func (b *browser) call(method, parameters string, args ...any) result {
	b.t.Helper()
	b.lastID++
	_, err := fmt.Fprintf(b.commands, `{"id": %d, "sessionId": %q, "method": %q, "params": %s}`+"\x00",
		b.lastID, b.session, method, fmt.Sprintf(parameters, args...))
	must(b.t, err)
	for {
		message, err := b.replies.ReadBytes(0)
		must(b.t, err)
		var reply struct {
			ID     int
			Method string
			Error  json.RawMessage
			Result result
		}
		must(b.t, json.Unmarshal(message[:len(message)-1], &reply))
		// A page that is being left cannot evaluate, and expect asks again.
		if reply.Method == "Runtime.exceptionThrown" || reply.Error != nil && method != "Runtime.evaluate" {
			b.t.Fatalf("%s: %s", method, message)
		}
		if reply.ID == b.lastID {
			return reply.Result
		}
	}
}

// eval returns an expression's value as text, or "" if it throws. In it, $ finds an element and $$ all.
func (b *browser) eval(expression string) string {
	b.t.Helper()
	return b.call("Runtime.evaluate", `{"expression": %q, "includeCommandLineAPI": true}`, "String("+expression+")").Result.Value
}

// expect waits until an expression has a value.
func (b *browser) expect(expression, want string) {
	b.t.Helper()
	for start := time.Now(); b.eval(expression) != want; time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > patience/4 {
			b.t.Fatalf("%s is %q, want %q", expression, b.eval(expression), want)
		}
	}
}

// open shows a page in a window of the given width.
func (b *browser) open(url string, width int) {
	b.t.Helper()
	b.call("Emulation.setDeviceMetricsOverride", `{"width": %d, "height": 800, "deviceScaleFactor": 1, "mobile": false}`, width)
	b.call("Page.navigate", `{"url": %q}`, url)
	b.expect(`location.href + " " + document.readyState`, url+" complete")
}

// point moves the mouse to a point of the window, given as "x,y".
func (b *browser) point(at string) { b.mouse("mouseMoved", at) }

func (b *browser) clickAt(at string) {
	b.t.Helper()
	b.mouse("mousePressed", at)
	b.mouse("mouseReleased", at)
}

func (b *browser) click(selector string) {
	b.t.Helper()
	b.clickAt(b.eval(fmt.Sprintf(`(e => {
		e.scrollIntoView({block: "nearest"});
		const {x, y, width, height} = e.getBoundingClientRect();
		return [x + width / 2, y + height / 2];
	})($(%q))`, selector)))
}

func (b *browser) mouse(event, at string) {
	b.t.Helper()
	var x, y float64
	_, err := fmt.Sscanf(at, "%g,%g", &x, &y)
	must(b.t, err)
	b.call("Input.dispatchMouseEvent", `{"type": %q, "x": %g, "y": %g, "button": "left", "clickCount": 1}`, event, x, y)
}

func (b *browser) press(keys ...string) {
	b.t.Helper()
	codes := map[string]int{"Tab": 9, "Enter": 13, "Escape": 27, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}
	for _, key := range keys {
		text := map[string]string{"Enter": "\r"}[key] // which is what presses a button
		b.call("Input.dispatchKeyEvent", `{"type": "keyDown", "key": %q, "windowsVirtualKeyCode": %d, "text": %q}`, key, codes[key], text)
		b.call("Input.dispatchKeyEvent", `{"type": "keyUp", "key": %q, "windowsVirtualKeyCode": %d}`, key, codes[key])
	}
}

func (b *browser) write(text string) { b.call("Input.insertText", `{"text": %q}`, text) }
