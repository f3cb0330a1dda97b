format    = 1
arguments = "0bb058dbd60d274a"
import_id = "${self.id}"

fixture {
  create {
    resource "faulty_account" "audit" {
      name  = "audit__NAME__"
      owner = "sample"
    }
  }
}
