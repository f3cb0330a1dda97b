package proc

// forbidCoreFiles has nothing to do: Go turns Windows Error Reporting off unless GOTRACEBACK is "wer".
func forbidCoreFiles() {}
