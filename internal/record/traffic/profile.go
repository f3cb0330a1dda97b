package traffic

import (
	"cmp"
	"os"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

const awsAuthority = "AWS_CA_BUNDLE"

// addProfileAuthority finds the ca_bundle of an AWS profile, with which many users trust their company's
// proxy. It gives the file as a variable, to which the recorder's authority can be added.
func (b *blockEditor) addProfileAuthority(block cty.Value) {
	if !block.Type().HasAttribute("shared_config_files") || b.in.env[awsAuthority] != "" {
		return
	}
	var files []string
	profile := cmp.Or(b.in.env["AWS_PROFILE"], b.in.env["AWS_DEFAULT_PROFILE"], "default")
	for _, a := range argumentsOf(block) {
		switch strings.Join(a.names, ".") {
		case "profile":
			profile = a.text
		case "shared_config_files":
			files = append(files, a.text)
		}
	}
	if len(files) == 0 {
		files = []string{cmp.Or(b.in.env["AWS_CONFIG_FILE"], "~/.aws/config")}
	}
	for _, file := range files {
		text, _ := os.ReadFile(b.resolve(file)) // The provider reports a file that it needs and cannot read.
		if path := profileSetting(string(text), profile, "ca_bundle"); path != "" {
			b.in.env[awsAuthority], b.in.addedEnv[awsAuthority] = b.resolve(path), b.resolve(path)
		}
	}
}

// profileSetting reads one setting of a profile from the text of an AWS config file.
func profileSetting(config, profile, name string) (value string) {
	inProfile := false
	for line := range strings.Lines(config) {
		line, _, _ = strings.Cut(strings.TrimSpace(line), " #")
		if section, found := strings.CutPrefix(line, "["); found {
			section = strings.Join(strings.Fields(strings.Trim(section, "] \t")), " ")
			inProfile = section == "profile "+profile || section == "default" && profile == "default"
		} else if key, text, _ := strings.Cut(line, "="); inProfile && strings.TrimSpace(key) == name {
			value = strings.Trim(text, " \t\"'")
		}
	}
	return value
}
