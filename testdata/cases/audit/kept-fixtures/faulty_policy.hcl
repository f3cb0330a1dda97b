format    = 1
arguments = "0bb058dbd60d274a"
import_id = "${self.id}"

fixture {
  create {
    resource "faulty_policy" "audit" {
      name  = "audit__NAME__"
      owner = "sample"
    }
  }
}

fixture {
  create {
    resource "faulty_policy" "audit" {
      name  = "audit__NAME__"
      note  = "sample"
      owner = "sample"
    }
  }
}

fixture {
  create {
    resource "faulty_policy" "audit" {
      name  = "audit__NAME__"
      owner = "sample"
    }
  }
  update {
    resource "faulty_policy" "audit" {
      description = "sample"
      name        = "audit__NAME__"
      owner       = "sample"
    }
  }
}
