package verify

// Following gives those of the plan's imports whose changed arguments take values from
// other resources that the plan changes.
func (w WholePlan) Following() map[string][]string {
	var imported []Imported
	for _, addr := range w.Snapshot.Importing() {
		imported = append(imported, Imported{Target: Target{Address: addr}, Delta: w.Snapshot.Deltas[addr]})
	}
	return w.suspects(imported)
}
