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

# One self-signed certificate is the authority, the server's and the client's.
service "kubernetes" {
  packages = ["kubernetes-server=1.34.3", "openssl"]

  setup = [
    [
      "openssl", "req", "-x509", "-newkey", "rsa:2048", "-noenc", "-keyout", "all.key", "-out", "all.pem",
      "-subj", "/O=system:masters/CN=admin", "-addext", "subjectAltName=IP:127.0.0.1",
    ],
    ["sh", "-c", "echo \"$0\" > kubeconfig", <<-EOT
      current-context: local
      contexts: [{name: local, context: {cluster: local, user: admin}}]
      clusters: [{name: local, cluster: {server: "https://127.0.0.1:${self.port}", certificate-authority: all.pem}}]
      users: [{name: admin, user: {client-certificate: all.pem, client-key: all.key}}]
    EOT
    ],
  ]
  command = [
    "kube-apiserver", "--etcd-servers=http://127.0.0.1:${service.etcd.port}",
    "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port=${self.port}",
    "--tls-cert-file=all.pem", "--tls-private-key-file=all.key", "--client-ca-file=all.pem", "--authorization-mode=RBAC",
    "--service-account-key-file=all.key", "--service-account-signing-key-file=all.key",
    "--service-account-issuer=https://127.0.0.1", "--service-cluster-ip-range=10.96.0.0/24", "--endpoint-reconciler-type=none",
  ]

  ready {
    https_path = "/readyz"
  }

  env = { KUBE_CONFIG_PATH = "${self.dir}/kubeconfig" }
}
