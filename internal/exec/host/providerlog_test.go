package host

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

func TestAnErrorLoggedDuringAListingIsReported(t *testing.T) {
	var log providerLog
	stderr, err := log.open(io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	defer log.close()
	const entry = `{"@level":%q,"@message":"Reading","error":"denied","tf_rpc":%q,"tf_list_resource_type":%q}` + "\n"
	for _, test := range []struct{ level, method, typeName, want string }{
		{"error", protocol.ListResource, "key", "Reading: denied"},
		{"error", protocol.ListResource, "topic", ""},
		{"error", protocol.ReadResource, "key", ""},
		{"info", protocol.ListResource, "key", ""},
	} {
		skipped := log.watchListing("key")
		// More than a pipe holds comes first, so the entry is still unread when the listing ends.
		fmt.Fprintf(stderr, strings.Repeat("noise\n", 1<<15)+entry, test.level, test.method, test.typeName)
		var got string
		if err, ok := errors.AsType[*protocol.SkippedError](skipped()); ok {
			got = err.Logged
		}
		if got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}
