description = "A user whose destroy never ends on moto"

destroy_timeout = "10s"
