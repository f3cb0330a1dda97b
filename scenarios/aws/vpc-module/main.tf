module "network" {
  source     = "./modules/network"
  name       = "shop"
  cidr_block = "10.40.0.0/16"
  zones      = { "us-west-2a" = 1, "us-west-2b" = 2 }
}
