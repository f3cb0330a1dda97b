# Each JSON file here is "show -json" of a plan with -var step=1, made after an
# apply with -var step=0, and cut down to its changes. schemas.json is from
# "providers schema -json", without descriptions. The random provider was 3.9.0.

variable "step" {
  type = number
}

resource "random_password" "it" {
  length  = 12 + var.step
  keepers = { same = "a", other = "b${var.step}" }
}

resource "terraform_data" "it" {
  input = {
    big    = 9007199254740992 + var.step
    empty  = var.step == 0 ? "" : null
    hidden = sensitive({ "planted${var.step}" = "planted" })
    json   = ["{\"a\":1,\"b\":2}", "{ \"b\": 2, \"a\": 1 }"][var.step]
    later  = [random_password.it.result]
    set    = toset(["a", "b${var.step}"])
  }
}

resource "terraform_data" "marked" {
  input = [["planted"], [sensitive("planted")]][var.step]
}

output "plain" {
  value = { same = 1, step = var.step }
}

output "secret" {
  value     = "planted${var.step}"
  sensitive = true
}
