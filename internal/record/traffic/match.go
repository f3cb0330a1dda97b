package traffic

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/base/jsonvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
)

// globalServices are signed for one fixed region at their default endpoint, but
// for the configured region at any other.
var globalServices = []string{
	"account", "budgets", "ce", "cloudfront", "globalaccelerator", "iam", "networkmanager",
	"organizations", "route53", "route53domains", "shield", "sts", "waf",
}

// hostedServices put the name of the object in the host, so the host must match.
var hostedServices = []string{"aoss", "es", "execute-api"}

// key is equal for requests that ask for the same thing. It leaves out the role.
func (r request) key() string {
	aws := r.Service != ""
	parts := []string{r.Service, r.Method, r.Path, canonical(nestParameters(r.parameters(), aws), aws), r.bodyKey(aws)}
	if !slices.Contains(globalServices, r.Service) {
		parts = append(parts, r.Region)
	}
	if !aws || slices.Contains(hostedServices, r.Service) && !isAlias(r.Host) && !isAWSControlPlane(r) {
		parts = append(parts, r.Host)
	}
	for _, name := range requestHeaders {
		if name != "content-type" && (name != "accept" || !aws) {
			parts = append(parts, r.Header[name])
		}
	}
	return fmt.Sprintf("%q", parts)
}

func isAWSControlPlane(r request) bool {
	return strings.HasPrefix(r.Host, r.Service+".") || strings.HasPrefix(r.Host, r.Service+"-fips.")
}

func (r request) bodyKey(aws bool) string {
	var value any
	switch {
	case len(r.Body) == 0 || r.form() != nil:
		value = map[string]any{}
	case isCBOR(r.Header):
		if cborDecoder.Unmarshal(r.Body, &value) != nil {
			return string(r.Body)
		}
	case json.Valid(r.Body):
		_ = jsonvalue.Unmarshal(r.Body, &value)
	default:
		return string(bytes.TrimSpace(r.Body))
	}
	if fields, ok := value.(map[string]any); ok {
		// A login carries a dummy on replay, where the recording has a placeholder.
		maps.DeleteFunc(fields, func(name string, _ any) bool {
			return volatileParameter.MatchString(name) || !aws && secret.IsSecretField(name)
		})
	}
	return canonical(value, aws)
}

// members is a list of the query protocol, keyed by the numbers in its names.
type members map[string]any

// nestParameters gathers parameters such as Filter.1.Name and Filter.1.Value.2 into
// lists, so that their numbering does not count.
func nestParameters(parameters url.Values, lists bool) any {
	fields, numbered := map[string]any{}, members{}
	below := map[string]url.Values{}
	for name, values := range parameters {
		if name == "" || !lists {
			fields[name] = slices.Sorted(slices.Values(values))
			continue
		}
		first, rest, _ := strings.Cut(name, ".")
		if below[first] == nil {
			below[first] = url.Values{}
		}
		below[first][rest] = values
	}
	for first, rest := range below {
		if _, err := strconv.Atoi(first); err == nil {
			numbered[first] = nestParameters(rest, lists)
		} else {
			fields[first] = nestParameters(rest, lists)
		}
	}
	if len(numbered) > 0 {
		fields["."] = numbered
	}
	return fields
}

// canonical writes a decoded value with its keys in order. Providers build the
// lists of AWS requests from maps and sets, so there the order of lists varies too.
func canonical(value any, unordered bool) string {
	var parts []string
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			parts = append(parts, strconv.Quote(name)+":"+canonical(member, unordered))
		}
		slices.Sort(parts)
		return "{" + strings.Join(parts, ",") + "}"
	case members:
		for _, member := range value {
			parts = append(parts, canonical(member, unordered))
		}
	case []any:
		for _, element := range value {
			parts = append(parts, canonical(element, unordered))
		}
	case string, []string:
		return fmt.Sprintf("%q", value)
	default:
		return fmt.Sprint(value)
	}
	if unordered {
		slices.Sort(parts)
	}
	return "[" + strings.Join(parts, ",") + "]"
}
