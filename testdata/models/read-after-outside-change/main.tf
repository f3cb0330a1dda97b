resource "faulty_thing" "healthy" {
  count = 20
  name  = "healthy-${count.index}"
}

resource "faulty_thing" "listener" {
  name  = "listener"
  fault = "missing-action"

  action {
    type   = "forward"
    target = "app"
  }
}

output "listener_file" {
  value = "${var.store}/${faulty_thing.listener.id}.json"
}
