keep_days = 4
