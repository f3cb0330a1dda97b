description = "A model of a crash in a real provider: it panics while it validates a resource"
tags        = ["model", "crash"]
