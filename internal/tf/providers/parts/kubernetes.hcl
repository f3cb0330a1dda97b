settings {
  global_name = self.metadata[0].uid
}
