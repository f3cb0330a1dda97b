package host

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/natefinch/atomic"

	"github.com/tfroundtrip/tfroundtrip/internal/base/env"
	"github.com/tfroundtrip/tfroundtrip/internal/base/wire"
)

// The format's version is in the file name, so that releases can share a cache
// and never read each other's files.
const (
	cacheSuffix = ".v1.schema"
	cacheBytes  = 256 << 20
)

// A cache file is a checksum, then a protobuf message with these fields.
const (
	cachedProtocol = iota + 1
	cachedTypes
	cachedHasIdentities
	cachedIdentities
)

// schemaCache is the file for one provider; empty when nothing is cached. The
// cache only saves time, so its errors are ignored.
type schemaCache string

// newSchemaCache keys by the binary, the names of the variables that are set, and
// the values of boolean ones: the plugin SDK declares a required argument optional
// when a variable supplies it, and some providers have feature switches. Other
// values hold secrets, and ports that change with each run.
func newSchemaCache(dir string, provider Provider) schemaCache {
	if dir == "" || provider.Key == "" {
		return ""
	}
	values := env.Map(provider.Env)
	hash := sha256.New()
	fmt.Fprintf(hash, "%q", provider.Key)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if values[name] != "" {
			on, err := strconv.ParseBool(values[name])
			fmt.Fprintf(hash, "%q %t %t", name, on, err == nil)
		}
	}
	return schemaCache(filepath.Join(dir, fmt.Sprintf("%x%s", hash.Sum(nil)[:16], cacheSuffix)))
}

// read returns nil when the file is missing or damaged.
func (c schemaCache) read() *schema {
	data, err := os.ReadFile(string(c))
	if err != nil || len(data) <= crc32.Size {
		return nil
	}
	message := data[crc32.Size:]
	if binary.BigEndian.Uint32(data) != crc32.ChecksumIEEE(message) {
		return nil
	}
	_ = os.Chtimes(string(c), time.Time{}, time.Now())
	return &schema{
		version:       int(wire.Number(message, cachedProtocol)),
		types:         wire.Bytes(message, cachedTypes),
		hasIdentities: wire.Bool(message, cachedHasIdentities),
		identities:    wire.Bytes(message, cachedIdentities),
	}
}

func (c schemaCache) write(s *schema) {
	if c == "" {
		return
	}
	data := wire.AppendNumber(make([]byte, crc32.Size), cachedProtocol, uint64(s.version))
	if s.hasIdentities {
		data = wire.AppendNumber(data, cachedHasIdentities, 1)
		data = wire.AppendBytes(data, cachedIdentities, s.identities)
	}
	data = wire.AppendBytes(data, cachedTypes, s.types)
	binary.BigEndian.PutUint32(data, crc32.ChecksumIEEE(data[crc32.Size:]))

	dir := filepath.Dir(string(c))
	if os.MkdirAll(dir, 0o755) == nil && atomic.WriteFile(string(c), bytes.NewReader(data)) == nil {
		pruneSchemas(dir, cacheBytes)
	}
}

// pruneSchemas removes the files used longest ago, as each rebuild of a
// provider adds one.
func pruneSchemas(dir string, budget int64) {
	entries, _ := os.ReadDir(dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasSuffix(entry.Name(), cacheSuffix) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files {
		if budget -= file.Size(); budget < 0 {
			_ = os.Remove(filepath.Join(dir, file.Name()))
		}
	}
}
