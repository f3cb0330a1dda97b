package secret

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/samber/lo"
)

// field is a name and its value, as a script, a URL, JSON, YAML, XML or HCL writes them.
type field struct {
	name, value string
	// span is that of the value, without its quotes.
	span
}

// Named finds the values that a text holds under a credential's name, in any encoding. It maps each to its name.
func Named(text string) map[string]string {
	names := map[string]string{}
	searchAll(text, func(decoded string) []span {
		for _, f := range secretFields(decoded) {
			names[f.value] = f.name
		}
		return nil
	})
	for value := range names {
		// A value with escapes has been found a second time without them, and a search for that finds both.
		if plain := unescape(value).text; plain != value && names[plain] != "" && slices.Contains(spellings(plain), value) {
			delete(names, value)
		}
	}
	return names
}

// NamedOffsets gives the start and the end of each value that Named finds, or of the encoded part that holds it.
func NamedOffsets(text string) [][2]int {
	return lo.Map(searchAll(text, namedSpans), func(s span, _ int) [2]int { return [2]int{s.start, s.end} })
}

func namedSpans(text string) []span {
	return lo.Map(secretFields(text), func(f field, _ int) span { return f.span })
}

// secretFields finds the secrets that can be told by their form or by the name before them. It does
// not parse the text, since a script may hold JSON, and a message may hold only a piece of a script.
func secretFields(text string) []field {
	found := slices.Concat(formFields(text), passwordOptions(text), listedSecrets(text))
	// name and value are the halves of a pair that have been seen in the current object.
	var name, value *field
	for at := range len(text) {
		var f field
		switch text[at] {
		case '{', '}':
			if value == nil || at >= value.end {
				name, value = nil, nil
			}
		case '=':
			f = assignment(text, at)
		case ':':
			if f = urlPassword(text, at); f.name == "" {
				f = assignment(text, at)
			}
		case '>':
			f = element(text, at)
		}
		switch {
		case f.name == "":
		case isPairName(f.name):
			name = new(f)
		case isPairValue(f.name):
			value = new(f)
		case IsNamedSecret(f.name, f.value):
			found = append(found, f)
		}
		if name != nil && value != nil {
			if IsNamedSecret(name.value, value.value) {
				found = append(found, field{name.value, value.value, value.span})
			}
			name, value = nil, nil
		}
	}
	// Random bytes, which most words decode to, now and then spell a short name.
	return slices.DeleteFunc(found, func(f field) bool {
		isBinary := func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }
		return !utf8.ValidString(f.value) || strings.ContainsFunc(f.value, isBinary)
	})
}

var (
	nameBytes = byteSet(lettersAndDigits + "_-.")
	// beforeName holds the bytes that a name may follow. A colon is not one, because of "arn:...:secret:NAME".
	beforeName = byteSet(" \t\r\n\"'`;&?,{([$/>")
	// expression matches the start of what HCL, a shell or YAML computes, where it has no quotes.
	expression = regexp.MustCompile("^([$`({\\[<=>|!]|\\w+[(\\[]|" +
		"(var|local|each|module|data|self|ephemeral|[a-z\\d]+_\\w+)\\.[a-zA-Z_])")
	// shellVariable matches a value in double quotes that only repeats a variable.
	shellVariable = regexp.MustCompile(`^\$[A-Z_]+$`)
)

// nameBefore gives the offset of the name that ends at an offset.
func nameBefore(text string, end int) (start int) {
	for start = end; start > 0 && nameBytes[text[start-1]]; {
		start--
	}
	return start
}

func isWanted(name string) bool { return isPairName(name) || isPairValue(name) || IsSecretField(name) }

// assignment reads NAME=VALUE or NAME: VALUE around a separator. Either side may have quotes.
func assignment(text string, separator int) field {
	end := len(strings.TrimRight(text[:separator], " \t"))
	spaced := end < separator
	quotedName := end > 0 && (text[end-1] == '"' || text[end-1] == '\'')
	if quotedName {
		end--
	}
	start := nameBefore(text, end)
	name := text[start:end]
	if !isWanted(name) || start > 0 && !beforeName[text[start-1]] || spaced && !quotedName && namesASecretStore(name) {
		return field{}
	}
	// An indent, a list's dash or a diff's sign may come first on a line.
	before := strings.TrimRight(text[:start], " \t-+")
	startsLine := before == "" || strings.HasSuffix(before, "\n")
	isColon := text[separator] == ':'
	// In a sentence, as in "invalid token: expired", a colon gives no value.
	if isColon && !quotedName && !startsLine && !strings.HasSuffix(before, "{") && !strings.HasSuffix(before, ",") {
		return field{}
	}
	at := separator + 1
	if spaced || isColon {
		at = len(text) - len(strings.TrimLeft(text[at:], " \t"))
	}
	f, quoted := valueAt(text, at, startsLine)
	if isColon && !quoted && !quotedName && (at == separator+1 || !endsLine(text[f.end:])) {
		return field{}
	}
	if f.value != "" {
		f.name = name
	}
	return f
}

// endsLine reports whether at most a comment is left of the line.
func endsLine(rest string) bool {
	rest = strings.TrimLeft(rest, " \t")
	return rest == "" || strings.ContainsRune("\r\n#", rune(rest[0]))
}

// valueAt reads a literal value. It is empty for an expression.
func valueAt(text string, at int, hasOwnLine bool) (f field, quoted bool) {
	rest := text[at:]
	if rest != "" && (rest[0] == '"' || rest[0] == '\'') {
		end := 1
		for end < len(rest) && rest[end] != rest[0] && rest[end] != '\n' {
			if rest[end] == '\\' && rest[0] == '"' {
				end++
			}
			end++
		}
		if end = min(end, len(rest)); end == len(rest) || rest[end] == '\n' {
			end = 1 + len(beforeClosingTag(rest[1:end]))
		}
		f = field{value: rest[1:end], span: span{at + 1, at + end}}
		if rest[0] == '"' && shellVariable.MatchString(f.value) {
			f.value = ""
		} else if strings.Contains(f.value, `\`) {
			_ = json.Unmarshal([]byte(`"`+f.value+`"`), &f.value) // What is not JSON stays as it is written.
		}
		return f, true
	}
	stops := " \t\r\n\"'`\\"
	if !hasOwnLine {
		stops += "&;,<)}]"
	}
	if end := strings.IndexAny(rest, stops); end >= 0 {
		rest = rest[:end]
	}
	if rest = beforeClosingTag(rest); expression.MatchString(rest) {
		rest = ""
	}
	return field{value: rest, span: span{at, at + len(rest)}}, false
}

// beforeClosingTag ends a value that has no end of its own with the XML element that it is in.
func beforeClosingTag(value string) string {
	value, _, _ = strings.Cut(value, "</")
	return value
}

// element reads <NAME>VALUE</NAME> around the end of its first tag.
func element(text string, at int) field {
	start := nameBefore(text, at)
	if start == 0 || text[start-1] != '<' || !isWanted(text[start:at]) {
		return field{}
	}
	value, rest, _ := strings.Cut(text[at+1:], "<")
	if !strings.HasPrefix(rest, "/") {
		return field{}
	}
	return field{text[start:at], value, span{at + 1, at + 1 + len(value)}}
}

var userInfo = regexp.MustCompile(`^://[^\s/:@"]*:([^\s/"]+)@`)

// urlPassword reads the password of a URL whose scheme ends at an offset.
func urlPassword(text string, at int) field {
	if !strings.HasPrefix(text[at:], "://") {
		return field{}
	}
	m := userInfo.FindStringSubmatchIndex(text[at:])
	if m == nil || shellVariable.MatchString(text[at+m[2]:at+m[3]]) {
		return field{}
	}
	return field{"password", text[at+m[2] : at+m[3]], span{at + m[2], at + m[3]}}
}

// option matches an option up to its value, on a command line or in a list of arguments.
var option = regexp.MustCompile(`--([\w-]+)(?: +|["'],\s*)`)

// passwordOptions finds a command's options such as --password VALUE.
func passwordOptions(text string) (found []field) {
	if !strings.Contains(text, "--") {
		return nil
	}
	for _, m := range option.FindAllStringSubmatchIndex(text, -1) {
		if name := text[m[2]:m[3]]; isPasswordOption(name) {
			if f, _ := valueAt(text, m[1], false); mayBeSecret(f.value) && !strings.HasPrefix(f.value, "-") {
				found = append(found, field{name, f.value, f.span})
			}
		}
	}
	return found
}

// isPasswordOption leaves out the words that are not definite, since a switch such as --with-token takes no value.
func isPasswordOption(name string) bool { return IsSecretField(name) && definiteName.MatchString(name) }

var listStart = regexp.MustCompile(`^["']? *[:=] *\[\s*`)

// listedSecrets finds the strings of a list such as "api_keys": ["...", "..."].
func listedSecrets(text string) (found []field) {
	for open, r := range text {
		if r != '[' {
			continue
		}
		end := len(strings.TrimRight(text[:open], " :=\"'"))
		name, opening := text[nameBefore(text, end):end], ""
		if isPasswordOption(name) {
			opening = listStart.FindString(text[end:])
		}
		for at := end + len(opening); opening != ""; {
			f, quoted := valueAt(text, at, false)
			if !quoted {
				break
			}
			if mayBeSecret(f.value) {
				found = append(found, field{name, f.value, f.span})
			}
			at = len(text) - len(strings.TrimLeft(text[min(f.end+1, len(text)):], ", \t\r\n"))
		}
	}
	return found
}
