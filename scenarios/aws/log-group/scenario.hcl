description   = "A log group with a stream and a metric filter, imported by the import command"
tags          = ["logs", "import-command"]
variables     = { suffix = run.suffix }
import_method = "command"
