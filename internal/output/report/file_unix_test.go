//go:build unix

package report

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfroundtrip/tfroundtrip/result"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

// writeSample returns what it wrote. It asks for colour, which a file never gets.
func writeSample(t *testing.T, path string) string {
	t.Helper()
	must(t, CheckWritable(path), WriteFile(path, Text, nightly(), Options{Color: true}))
	return rendered(t, Text, nightly(), Options{})
}

func wantFile(t *testing.T, path, want string) {
	t.Helper()
	if diff := cmp.Diff(want, mustReadFile(t, path)); diff != "" {
		t.Error(diff)
	}
}

func wantMode(t *testing.T, path string, want fs.FileMode) {
	t.Helper()
	if info, err := os.Lstat(path); err != nil || info.Mode() != want && info.Mode().Type() != want {
		t.Errorf("%s: got %v, %v; want mode %v", path, info, err, want)
	}
}

func wantEntries(t *testing.T, want int) {
	t.Helper()
	if entries, err := os.ReadDir("."); err != nil || len(entries) != want {
		t.Errorf("the folder holds %v (%v), want %d entries", entries, err, want)
	}
}

func TestWriteFile(t *testing.T) {
	for name, test := range map[string]func(*testing.T){
		"checking makes nothing": func(t *testing.T) {
			must(t, CheckWritable("a/b/r.txt"))
			wantEntries(t, 0)
		},
		"makes folders and follows the umask": func(t *testing.T) {
			defer syscall.Umask(syscall.Umask(0o027))
			wantFile(t, "my café/b/r.txt", writeSample(t, "my café/b/r.txt"))
			wantMode(t, "my café/b/r.txt", 0o640)
		},
		"replaces the file whole and keeps its mode": func(t *testing.T) {
			must(t, os.WriteFile("r.txt", []byte("old"), 0o600), os.Link("r.txt", "reader"))
			wantFile(t, "r.txt", writeSample(t, "r.txt"))
			wantFile(t, "reader", "old")
			wantMode(t, "r.txt", 0o600)
			wantEntries(t, 2)
		},
		"a failure keeps the old file": func(t *testing.T) {
			must(t, os.WriteFile("r.json", []byte("old"), 0o644))
			broken := runOf(scenario("a", drift("x.a", result.Attribute{Before: []byte("{")})))
			wantError(t, WriteFile("r.json", JSON, broken, Options{}), "r.json")
			wantFile(t, "r.json", "old")
			wantEntries(t, 1)
		},
		"follows links to a file that is not there yet": func(t *testing.T) {
			must(t, os.MkdirAll("a/b", 0o755), os.Symlink("a/b", "folder"), os.Symlink("../r.txt", "a/b/second"), os.Symlink("folder/second", "first"))
			wantFile(t, "a/r.txt", writeSample(t, "first"))
			wantMode(t, "first", fs.ModeSymlink)
			wantMode(t, "a/b/second", fs.ModeSymlink)
		},
		"writes into a pipe": func(t *testing.T) {
			must(t, syscall.Mkfifo("pipe", 0o600))
			pipe, err := os.OpenFile("pipe", os.O_RDWR, 0)
			must(t, err)
			defer pipe.Close()
			want := writeSample(t, "pipe")
			got := make([]byte, len(want))
			if n, err := pipe.Read(got); err != nil || n == 0 || string(got[:n]) != want[:n] {
				t.Errorf("read %q, %v", got[:n], err)
			}
			wantMode(t, "pipe", fs.ModeNamedPipe)
		},
		"shares standard output when that is a file": func(t *testing.T) {
			f, err := os.Create("log")
			must(t, err)
			defer func(stdout *os.File) { os.Stdout = stdout; f.Close() }(os.Stdout)
			os.Stdout = f
			must(t, os.Symlink(fmt.Sprint("/dev/fd/", f.Fd()), "stdout"))
			fmt.Fprint(f, "before")
			want := writeSample(t, "stdout")
			fmt.Fprint(f, "after")
			wantFile(t, "log", "before"+want+"after")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			test(t)
		})
	}
}

func TestBadOutputPaths(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Mkdir("folder", 0o755), os.WriteFile("file", nil, 0o444), os.Symlink("loop", "loop"))
	for path, want := range map[string]string{
		"": "name is empty", "folder": "it is a folder", "new" + string(filepath.Separator): "it is a folder",
		"file": "read-only", "file/r.txt": "not a directory", "loop": "symbolic links",
	} {
		t.Run(path, func(t *testing.T) {
			wantError(t, CheckWritable(path), path, want)
			wantError(t, WriteFile(path, Text, nightly(), Options{}), path, want)
		})
	}
}
