settings {}

# Each datacenter has its own keys. Other objects, such as ACL policies, are shared.
scope "datacenter" { value = all(self.path_prefix, self.key) == [] ? "" : self.datacenter }
scope "namespace" { value = self.namespace }
scope "partition" { value = self.partition }

# A prefix can end anywhere in a key's name, so each character is an element of the path.
function "keys_from" {
  params = [prefix]
  result = concat(["keys", "store"], split("", prefix))
}
function "key" {
  params = [path]
  result = concat(keys_from(path), ["(value)"])
}

# A prefix removes every key below it that its block lacks.
consul_key_prefix = keys_from(self.path_prefix)
inline "consul_key_prefix" "path_prefix" { at = keys_from(self.path_prefix) }

# A list of keys writes each of them. Its destroy deletes only those that are marked.
consul_keys = ["list of keys", "store"]
inline "consul_keys" "key" {
  at     = ["list of keys", "store"]
  each   = [each.path]
  also   = key(each.path)
  detail = each.value
}
deletes "consul_keys" { paths = [for k in all(self.key) : key(k.path) if try(k.delete, false) == true] }
