package install

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
)

const progressEvery = 5 * time.Second

func (c *Cache) progress(line string) {
	if c.onProgress != nil {
		c.progressMu.Lock()
		defer c.progressMu.Unlock()
		c.onProgress(line)
	}
}

// reportProgress reports an install now, and again every few seconds until stop is called.
func (c *Cache) reportProgress(what string, bytesSoFar func() int64) (stop func()) {
	line := fmt.Sprintf("installing %s (source: %s)", what, c.source)
	c.progress(line)
	start, done := time.Now(), make(chan struct{})
	var reporter sync.WaitGroup
	reporter.Go(func() {
		ticker := time.NewTicker(progressEvery)
		defer ticker.Stop()
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
				c.progress(fmt.Sprintf("%s: %s after %s", line, humanize.Bytes(uint64(bytesSoFar())), time.Since(start).Round(time.Second)))
			}
		}
	})
	return func() {
		close(done)
		reporter.Wait()
	}
}

// sizeOf adds up the files below dir, passing over any that vanish meanwhile.
func sizeOf(dir string) int64 {
	var total int64
	_ = filepath.WalkDir(dir, func(_ string, file fs.DirEntry, err error) error {
		if err == nil && file.Type().IsRegular() {
			if info, err := file.Info(); err == nil {
				total += info.Size()
			}
		}
		return nil
	})
	return total
}
