resource "time_static" "created" {
}

resource "time_static" "launch" {
  rfc3339 = "2024-03-01T09:00:00Z"
}

output "launch_year" {
  value = time_static.launch.year
}
