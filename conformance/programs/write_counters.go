// Go writes a program's coverage counters only when the program exits, and so loses them to SIGKILL and to a panic.
// A build for coverage adds this file to Go's own runtime/coverage, which every such build links in. The subject's
// source stays as it is. providers/local/counters.py is the other side.

package coverage

import (
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"
)

func init() {
	dir := os.Getenv("GOCOVERDIR")
	if dir == "" {
		return
	}
	// A process that does not handle SIGWINCH ignores it, such as a script around the program.
	asked := make(chan os.Signal, 1)
	signal.Notify(asked, syscall.SIGWINCH)
	go func() {
		for {
			select {
			case <-time.After(2 * time.Second):
				replaceCounters(dir)
			case <-asked:
				if replaceCounters(dir) {
					os.WriteFile(filepath.Join(dir, "written"), nil, 0o600)
				}
			}
		}
	}()
}

// Each write makes a new file, which has all that the earlier files have.
func replaceCounters(dir string) bool {
	entries, _ := os.ReadDir(dir)
	if WriteCountersDir(dir) != nil {
		return false
	}
	for _, entry := range entries {
		if isCounters, _ := filepath.Match("covcounters.*", entry.Name()); isCounters {
			os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
	return true
}
