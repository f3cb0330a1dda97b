package traffic

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
)

var (
	jsonNumber = regexp.MustCompile(`^-?\d+(\.\d+)?([eE][+-]?\d+)?$`)
	urlScheme  = regexp.MustCompile(`^\w+://`)
	// arnStart matches an ARN up to its account, and then the type of its resource.
	arnStart    = regexp.MustCompile(`^(arn:[\w-]+:[\w-]+:[\w-]*:)(\d*):([a-z-]+[/:])?`)
	uuid        = regexp.MustCompile(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	hexadecimal = regexp.MustCompile(`^(?i)[0-9a-f]{16,}$`)
	mailAddress = regexp.MustCompile(`^[\w.+-]+@[\w-]+(\.[\w-]+)+$`)
)

// ShapedLike returns a numbered placeholder of the same kind as a secret, since a
// provider may parse the value, or refuse one that is not well formed.
func ShapedLike(secret string, number int) string {
	word, digits := fmt.Sprintf(secretPlaceholder, number), fmt.Sprintf(accountPlaceholder, number)
	address, _, _ := strings.Cut(secret, "/")
	ip, _ := netip.ParseAddr(address)
	_, notPrefix := netip.ParsePrefix(secret)
	switch arn := arnStart.FindStringSubmatch(secret); {
	case jsonNumber.MatchString(secret):
		return fmt.Sprintf(numberPlaceholder, number)
	case arn != nil:
		return arn[1] + strings.Repeat("0", len(arn[2])) + ":" + arn[3] + word
	case urlScheme.MatchString(secret):
		return urlScheme.FindString(secret) + word + ".example"
	case uuid.MatchString(secret):
		return "00000000-0000-4000-8000-" + digits
	case hexadecimal.MatchString(secret):
		return strings.Repeat("a", len(secret)-len(digits)) + digits
	case mailAddress.MatchString(secret):
		return word + "@example.com"
	case ip.Is4() && address == secret:
		return fmt.Sprintf("198.18.%d.%d", number/256%256, number%256)
	case ip.Is4() && notPrefix == nil:
		return fmt.Sprintf("198.18.%d.%d/32", number/256%256, number%256)
	}
	return word
}

// sizedLike returns a numbered placeholder as long as a secret, and with the same
// padding if that is base64.
func sizedLike(secret string, number int) string {
	padding := ""
	if _, err := base64.StdEncoding.DecodeString(secret); err == nil && strings.HasSuffix(secret, "=") {
		// The letter before the padding must leave no bits over.
		padding = "A" + secret[len(strings.TrimRight(secret, "=")):]
	}
	word, length := fmt.Sprintf(secretPlaceholder, number), len(secret)-len(padding)
	if length < len(word) {
		digits := strconv.Itoa(number)
		return word[:max(0, length-len(digits))] + digits + padding
	}
	return word + strings.Repeat("x", length-len(word)) + padding
}

// hexOfBase64 spells in hexadecimal the bytes that a text holds in base64. It is empty for any other text.
func hexOfBase64(text string) string {
	decoded, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return ""
	}
	return hex.EncodeToString(decoded)
}
