package providers

import "slices"

// programTypes are the data sources and resources that run a program of the user's in a plan.
var programTypes = []string{"external", "local_command", "shell_script", "toolbox_external", "command", "exec"}

// RunsProgram reports whether a type runs a program, which may use files that no argument names.
func RunsProgram(typeName string) bool { return slices.Contains(programTypes, typeName) }

// MayWriteFiles reports false for a provider that is known to write no local file in a plan.
func (f *Facts) MayWriteFiles() bool { return f.Calls == "" || f.Calls == CallsFiles }
