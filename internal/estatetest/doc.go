// Package estatetest holds check, --fix and discover to what plain Terraform does. It runs the
// tfroundtrip program on generated AWS estates in moto, and then applies each of them for real.
// It has only tests, and they share no code with the packages that judge a plan.
//
//	go test -tags slow -timeout 90m -v ./internal/estatetest                   # 200 estates
//	go test -tags slow -v ./internal/estatetest -args -seeds 17 -keep /tmp/17  # one, and keep its folder
package estatetest
