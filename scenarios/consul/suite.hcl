# Every scenario below this folder runs against one Consul server in development mode, with ACLs on.
tags      = ["consul"]
variables = { suffix = run.suffix }

service "consul" {
  packages = ["consul=1.7.3"]
  command = [
    "consul", "agent", "-dev", "-node=local", "-log-level=warn", "-bind=127.0.0.1", "-client=127.0.0.1",
    "-http-port=${self.port}", "-server-port=${self.ports.server}", "-serf-lan-port=${self.ports.serf}",
    "-serf-wan-port=-1", "-dns-port=-1", "-grpc-port=-1",
    "-hcl=disable_update_check = true",
    "-hcl=acl { enabled = true, default_policy = \"allow\", tokens { master = \"${self.uuid}\" } }",
  ]

  # The ACL system starts after the port opens.
  ready {
    command = ["consul", "acl", "policy", "list"]
  }

  env = {
    CONSUL_HTTP_ADDR   = "127.0.0.1:${self.port}"
    CONSUL_HTTP_TOKEN  = self.uuid
    CHECKPOINT_DISABLE = "1"
  }
}

import "consul_node" {
  id = self.name
}

import "consul_config_entry" {
  id = "${self.kind}/${self.name}"
}
