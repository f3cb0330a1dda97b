# Scenario names are relative to this folder.
format = 1
