resource "faulty_thing" "healthy" {
  count = 20
  name  = "healthy-${count.index}"
}

resource "faulty_thing" "machine" {
  name  = "machine"
  fault = "panic-on-validate"
}
