"""Makes the objects in moto, and prints their import IDs."""
import base64, gzip, io, json, zipfile

import boto3

ec2, iam = boto3.client("ec2"), boto3.client("iam")
ids = {}


def policy(**statement):
    return json.dumps({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", **statement}]})


trust = policy(Principal={"Service": "lambda.amazonaws.com"}, Action="sts:AssumeRole")
send = policy(Action="sqs:SendMessage", Resource="*")
vpc = ec2.create_vpc(CidrBlock="10.0.0.0/16")["Vpc"]["VpcId"]

role = iam.create_role(RoleName="worker", AssumeRolePolicyDocument=trust)["Role"]["Arn"]
arn = ids["aws_iam_policy.worker"] = iam.create_policy(PolicyName="worker", PolicyDocument=send)["Policy"]["Arn"]
iam.attach_role_policy(RoleName="worker", PolicyArn=arn)
ids["aws_iam_role_policy_attachment.worker"] = "worker/" + arn

code = io.BytesIO()
with zipfile.ZipFile(code, "w") as archive:
    archive.writestr("app.py", "")
boto3.client("lambda").create_function(
    FunctionName="app", Role=role, Runtime="python3.12", Handler="app.handle", Code={"ZipFile": code.getvalue()},
    Environment={"Variables": {"DB_PASSWORD": "made-up-in-a-map", "LOG_LEVEL": "info"}})
ids["aws_lambda_function.app"] = "app"

container = {"name": "app", "image": "app:1", "memory": 128, "environment": [{"name": "API_TOKEN", "value": "made"}]}
task = boto3.client("ecs").register_task_definition(family="app", containerDefinitions=[container])
ids["aws_ecs_task_definition.app"] = task["taskDefinition"]["taskDefinitionArn"]

ssm = boto3.client("ssm")
ssm.put_parameter(Name="db", Type="SecureString", Value="made-up-parameter")
ssm.put_parameter(Name="replicas", Type="SecureString", Value="2")
ids["aws_ssm_parameter.db"] = "db"
ids["aws_ssm_parameter.replicas"] = "replicas"
ids["aws_subnet.app"] = ec2.create_subnet(VpcId=vpc, CidrBlock="10.0.2.0/24", AvailabilityZone="us-east-1a")["Subnet"]["SubnetId"]

script = base64.b64encode(gzip.compress(b"#!/bin/sh\nlogin made-up-parameter\n")).decode()
template = ec2.create_launch_template(LaunchTemplateName="web", LaunchTemplateData={"UserData": script})
ids["aws_launch_template.web"] = template["LaunchTemplate"]["LaunchTemplateId"]

print(json.dumps(ids))
