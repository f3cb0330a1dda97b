resource "time_rotating" "monthly" {
  rotation_days = 30
}

resource "random_password" "service" {
  length  = 32
  keepers = { rotation = time_rotating.monthly.id }
}
