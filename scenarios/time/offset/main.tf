resource "time_offset" "expiry" {
  base_rfc3339 = "2024-03-01T09:00:00Z"
  offset_years = 1
}

resource "time_offset" "reminder" {
  base_rfc3339 = time_offset.expiry.rfc3339
  offset_days  = -14
  triggers     = {} # What the importer sets, so this one imports cleanly.
}
