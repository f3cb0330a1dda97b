description = "A model of a crash in a real provider: it panics when the reply to a create lacks a field"
tags        = ["model", "crash"]

# A create that is in flight when the provider dies can leave an object that no state records.
parallelism = 1
