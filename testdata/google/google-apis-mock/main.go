// Command google-apis-mock serves mocks of Pub/Sub, Secret Manager and Cloud Asset Inventory on a loopback
// port, below /pubsub/v1/, /secretmanager/v1/ and /cloudasset/v1/. They follow Google's REST reference for
// the calls that the Terraform provider makes.
package main

import (
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
)

func main() {
	port := flag.Int("port", 0, "the port on 127.0.0.1; 0 picks a free one")
	certificate := flag.String("certificate", "", "also be an HTTPS proxy, and write its certificate to this file")
	storage := flag.String("storage", "", "the URL of google-storage-mock, for the proxy")
	flag.Parse()
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", *port))
	if err != nil {
		log.Fatal(err)
	}
	s := &server{ServeMux: http.NewServeMux(), objects: map[string]object{}, payloads: map[string]object{}}
	s.addPubSub()
	s.addSecretManager()
	s.addAssetSearch()
	var mock http.Handler = s
	if *certificate != "" {
		if mock, err = withProxy(s, *certificate, *storage); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println("Listening on http://" + listener.Addr().String())
	log.Fatal(http.Serve(listener, mock))
}
