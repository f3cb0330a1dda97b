"""Makes users that are alike. The provider refuses the name of the last."""
import json

import boto3

iam = boto3.client("iam")
document = {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "s3:*", "Resource": "*"}]}
ids = {"aws_iam_policy.limit": iam.create_policy(PolicyName="limit", PolicyDocument=json.dumps(document))["Policy"]["Arn"]}
for n, name in enumerate(["u0", "u1", "u2", "u3", "not valid"]):
    iam.create_user(UserName=name, Tags=[{"Key": "limit", "Value": ids["aws_iam_policy.limit"]}])
    ids[f"aws_iam_user.u{n}"] = name

print(json.dumps(ids))
