package traffic

// Scrub is the former name of Redaction.
type Scrub = Redaction
