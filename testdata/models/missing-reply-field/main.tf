resource "faulty_thing" "healthy" {
  count = 20
  name  = "healthy-${count.index}"
}

resource "faulty_thing" "cluster" {
  name  = "cluster"
  fault = "missing-reply-field"
}
