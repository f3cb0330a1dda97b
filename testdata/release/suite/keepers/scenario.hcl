description = "A drift that fails"
