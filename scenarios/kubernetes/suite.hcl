# Every scenario below this folder runs against one real API server. There are no nodes
# and no controllers, so objects are stored and validated, and nothing acts on them.
tags      = ["kubernetes"]
variables = { suffix = run.suffix }

service "etcd" {
  packages = ["etcd=3.4.16"]
  command = [
    "etcd", "--listen-client-urls=http://127.0.0.1:${self.port}", "--advertise-client-urls=http://127.0.0.1:${self.port}",
    "--listen-peer-urls=http://127.0.0.1:0", "--initial-advertise-peer-urls=http://127.0.0.1:0", "--initial-cluster=default=http://127.0.0.1:0",
  ]

  ready {
    http_path = "/health"
  }
}

service "kubernetes" {
  packages = ["kubernetes-server=1.34.3", "openssl"]

  setup = [
    ["openssl", "ecparam", "-genkey", "-name", "prime256v1", "-noout", "-out", "accounts.key"],
    ["sh", "-c", "echo \"$KUBE_TOKEN,admin,admin,system:masters\" > tokens.csv"],
  ]
  command = [
    "kube-apiserver", "--etcd-servers=http://127.0.0.1:${service.etcd.port}",
    "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port=${self.port}", "--cert-dir=.",
    "--token-auth-file=tokens.csv", "--authorization-mode=RBAC",
    "--service-account-key-file=accounts.key", "--service-account-signing-key-file=accounts.key",
    "--service-account-issuer=https://127.0.0.1", "--service-cluster-ip-range=10.96.0.0/24", "--endpoint-reconciler-type=none",
  ]

  ready {
    https_path = "/readyz"
  }

  env = {
    KUBE_HOST     = "https://127.0.0.1:${self.port}"
    KUBE_TOKEN    = self.password
    KUBE_INSECURE = true # The server signs its own certificate when it starts.
  }
}
