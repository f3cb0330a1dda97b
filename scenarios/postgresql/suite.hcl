# Every scenario below this folder runs against one real PostgreSQL server.
tags      = ["postgresql"]
variables = { suffix = run.suffix }

service "postgresql" {
  packages     = ["postgresql=18"]
  unprivileged = true # PostgreSQL refuses to run as root.

  setup = [
    ["sh", "-c", "printenv PGPASSWORD > password"],
    ["initdb", "-D", "cluster", "-U", "postgres", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--locale=C", "--no-sync"],
  ]
  command = ["postgres", "-D", "cluster", "-h", "127.0.0.1", "-p", self.port, "-c", "unix_socket_directories=", "-c", "fsync=off"]

  ready {
    command = ["pg_isready"]
  }

  env = {
    PGHOST     = "127.0.0.1"
    PGPORT     = self.port
    PGUSER     = "postgres"
    PGPASSWORD = self.password
    PGSSLMODE  = "disable"
  }
}
