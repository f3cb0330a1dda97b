description = "Settings for an audit of the AWS provider on moto"
