resource "faulty_thing" "healthy" {
  count = 20
  name  = "healthy-${count.index}"
}

resource "faulty_thing" "proxy" {
  name  = "proxy"
  fault = "nil-list-element"
  items = ["certificate-a", ""]
}
