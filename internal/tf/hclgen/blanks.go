package hclgen

// Blanks lists the attributes that are left out and whose value is "" or an
// empty collection. A provider may tell those from unset ones; With writes them.
func (b Body) Blanks() []Item { return appendBlanks(nil, b.nodes) }

func appendBlanks(items []Item, nodes []node) []Item {
	for _, n := range nodes {
		switch {
		case !n.omitted:
			for _, o := range n.objects {
				items = appendBlanks(items, o.nodes)
			}
		case !n.Block && n.nesting == "" && !n.Value.IsNull() && isEmpty(n.Value):
			items = append(items, n.Item)
		}
	}
	return items
}
