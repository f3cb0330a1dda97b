vpc_id = "vpc-bf339a1e4779b7044"
