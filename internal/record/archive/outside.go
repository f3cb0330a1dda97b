package archive

// LeadsOutside reports whether a provider argument of this name finds credentials,
// runs a program, or sends calls elsewhere than the environment says.
func LeadsOutside(name string) bool { return outsideArgument.MatchString(name) }
