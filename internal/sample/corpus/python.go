package corpus

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"testing"
)

// Python runs script with input as JSON on its standard input, and reads the
// JSON that it prints. The program is the one named by HARVEST_TEST_PYTHON, or
// python3, and must have module.
func Python[Output, Input any](t testing.TB, module, script string, input Input) (output Output) {
	t.Helper()
	python := cmp.Or(os.Getenv("HARVEST_TEST_PYTHON"), "python3")
	find := "import importlib.util, sys; sys.exit(not importlib.util.find_spec(sys.argv[1]))"
	if exec.Command(python, "-c", find, module).Run() != nil {
		t.Skipf("%s has no %s; set HARVEST_TEST_PYTHON to a Python that does", python, module)
	}
	data, err := json.Marshal(input)
	if err != nil {
		t.Fatal(err)
	}
	var stderr bytes.Buffer
	command := exec.Command(python, "-c", script)
	command.Stdin, command.Stderr = bytes.NewReader(data), &stderr
	if data, err = command.Output(); err == nil {
		err = json.Unmarshal(data, &output)
	}
	if err != nil {
		t.Fatalf("%s: %v\n%s", python, err, &stderr)
	}
	return output
}
