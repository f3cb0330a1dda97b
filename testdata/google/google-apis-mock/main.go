// Command google-apis-mock serves mocks of Pub/Sub and Secret Manager on a loopback port, below
// /pubsub/v1/ and /secretmanager/v1/. They follow Google's REST reference for the calls that the
// Terraform provider makes.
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
	flag.Parse()
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", *port))
	if err != nil {
		log.Fatal(err)
	}
	s := &server{ServeMux: http.NewServeMux(), objects: map[string]object{}, payloads: map[string]object{}}
	s.addPubSub()
	s.addSecretManager()
	fmt.Println("Listening on http://" + listener.Addr().String())
	log.Fatal(http.Serve(listener, s))
}
