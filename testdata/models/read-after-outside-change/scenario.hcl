description = "A model of a crash in a real provider: it panics on reading a listener whose action was removed by hand"
tags        = ["model", "crash"]

# Writes the stored listener again, without its action.
after_apply {
  command = ["sh", "-c", "printenv OBJECT > \"$FILE\""]
  env = {
    FILE = output.listener_file
    OBJECT = jsonencode({
      id     = faulty_thing.listener.id
      name   = faulty_thing.listener.name
      region = faulty_thing.listener.region
      fault  = faulty_thing.listener.fault
    })
  }
}
