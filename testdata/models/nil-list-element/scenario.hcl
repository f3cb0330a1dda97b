description = "A model of a crash in a real provider: it panics on an empty list element while it builds a create request"
tags        = ["model", "crash"]

# A create that is in flight when the provider dies can leave an object that no state records.
parallelism = 1
