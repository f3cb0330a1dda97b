// Command google-storage-mock serves the JSON API of Cloud Storage on a loopback port,
// with fsouza/fake-gcs-server.
package main

import (
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"

	"github.com/fsouza/fake-gcs-server/fakestorage"
)

func main() {
	port := flag.Int("port", 0, "the port on 127.0.0.1; 0 picks a free one")
	flag.Parse()
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", *port))
	if err != nil {
		log.Fatal(err)
	}
	url := "http://" + listener.Addr().String()
	server, err := fakestorage.NewServerWithOptions(fakestorage.Options{
		NoListener: true, ExternalURL: url, BucketsLocation: "US",
	})
	if err != nil {
		log.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle("/", server.HTTPHandler())
	// fake-gcs-server has no IAM policies, so each bucket shows a grant that a new one has.
	mux.HandleFunc("GET /storage/v1/b/{bucket}/iam", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"bindings": [{"role": "roles/storage.legacyBucketOwner", "members": ["projectOwner:example"]}]}`)
	})
	fmt.Println("Listening on", url)
	log.Fatal(http.Serve(listener, mux))
}
