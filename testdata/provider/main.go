// Command terraform-provider-faulty is a provider with switchable faults, for
// tfroundtrip's tests. README.md lists the switches.
package main

import (
	"context"
	"log"
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"

	"example.com/tfroundtrip/terraform-provider-faulty/internal/provider"
)

// These are set with -ldflags -X, since scenarios run with a scrubbed environment.
var (
	protocol = "6"
	release  = "1"
	planted  = ""
)

func main() {
	provider.Planted = planted
	err := providerserver.Serve(context.Background(), provider.New(number(release)), providerserver.ServeOpts{
		Address:         "example.com/tfroundtrip/faulty",
		ProtocolVersion: number(protocol),
	})
	if err != nil {
		log.Fatal(err)
	}
}

func number(s string) int {
	n, err := strconv.Atoi(s)
	if err != nil {
		log.Fatal(err)
	}
	return n
}
