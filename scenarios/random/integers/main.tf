resource "random_integer" "priority" {
  for_each = toset(["api", "web"])
  min      = 1
  max      = 50000
}

resource "random_integer" "port" {
  min  = 20000
  max  = 29999
  seed = "metrics"
}
