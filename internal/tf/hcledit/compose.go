package hcledit

// Compose gives the edits of a text that have the result of first and then second.
// The offsets of second are those of the text after first. Both are in order.
func Compose(first, second []Edit, result string) []Edit {
	var composed []Edit
	// The growths are how far the edits that have been taken move what follows them.
	firstGrowth, secondGrowth := 0, 0
	// firstStarts gives the start of the next edit of first, in the text between the two.
	firstStarts := func() int { return first[0].Start + firstGrowth }
	for len(first)+len(second) > 0 {
		var next Edit
		if len(second) == 0 || len(first) > 0 && firstStarts() <= second[0].Start {
			next = Edit{File: first[0].File, Start: firstStarts()}
		} else {
			next = Edit{File: second[0].File, Start: second[0].Start}
		}
		end, originalStart, resultStart := next.Start, next.Start-firstGrowth, next.Start+secondGrowth
		// Edits that touch in the text between the two become one.
		for touches := true; touches; {
			switch {
			case len(first) > 0 && firstStarts() <= end:
				end = max(end, firstStarts()+len(first[0].Text))
				firstGrowth, first = firstGrowth+first[0].growth(), first[1:]
			case len(second) > 0 && second[0].Start <= end:
				end = max(end, second[0].End)
				secondGrowth, second = secondGrowth+second[0].growth(), second[1:]
			default:
				touches = false
			}
		}
		next.Start, next.End, next.Text = originalStart, end-firstGrowth, result[resultStart:end+secondGrowth]
		composed = append(composed, next)
	}
	return composed
}

func (e Edit) growth() int { return len(e.Text) - (e.End - e.Start) }
