"""Makes the objects of five modules in moto, and writes the IDs that it chose to ids.auto.tfvars."""
import json
import os
import pathlib

import boto3

# Required, so that this can never reach a real account.
endpoint = os.environ["AWS_ENDPOINT_URL"]


def client(name):
    return boto3.client(name, region_name="us-east-1", endpoint_url=endpoint)


def tags(**values):
    return [{"Key": key, "Value": value} for key, value in values.items()]


ec2 = client("ec2")
vpc = ec2.create_vpc(CidrBlock="10.20.0.0/16")["Vpc"]["VpcId"]
ec2.create_tags(Resources=[vpc], Tags=tags(Name="shop", Tier="core"))
subnets = []
for zone, cidr in [("us-east-1a", "10.20.1.0/24"), ("us-east-1b", "10.20.7.0/24")]:
    subnet = ec2.create_subnet(VpcId=vpc, CidrBlock=cidr, AvailabilityZone=zone)["Subnet"]["SubnetId"]
    ec2.modify_subnet_attribute(SubnetId=subnet, MapPublicIpOnLaunch={"Value": True})
    ec2.create_tags(Resources=[subnet], Tags=tags(Name=f"shop-public-{zone}"))
    subnets.append(subnet)

client("sqs").create_queue(
    QueueName="orders",
    Attributes={
        "VisibilityTimeout": "120", "DelaySeconds": "5", "MessageRetentionPeriod": "604800",
        "ReceiveMessageWaitTimeSeconds": "20", "MaximumMessageSize": "262144",
    },
    tags={"Team": "checkout"},
)

dynamodb = client("dynamodb")
dynamodb.create_table(
    TableName="carts", BillingMode="PAY_PER_REQUEST", DeletionProtectionEnabled=True, Tags=tags(Name="carts"),
    KeySchema=[{"AttributeName": "id", "KeyType": "HASH"}, {"AttributeName": "at", "KeyType": "RANGE"}],
    AttributeDefinitions=[{"AttributeName": "id", "AttributeType": "S"}, {"AttributeName": "at", "AttributeType": "N"}],
)
dynamodb.update_continuous_backups(TableName="carts", PointInTimeRecoverySpecification={"PointInTimeRecoveryEnabled": True})

client("ecr").create_repository(
    repositoryName="shop/api", imageTagMutability="MUTABLE", imageScanningConfiguration={"scanOnPush": False},
    tags=tags(Team="platform"),
)

trust = {"Version": "2012-10-17", "Statement": [
    {"Sid": "Tasks", "Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "ecs-tasks.amazonaws.com"}},
]}
client("iam").create_role(
    RoleName="shop-tasks", Path="/shop/", Description="Runs the shop", MaxSessionDuration=7200,
    AssumeRolePolicyDocument=json.dumps(trust), Tags=tags(Team="platform"),
)

pathlib.Path(__file__).with_name("ids.auto.tfvars").write_text(f'vpc_id     = "{vpc}"\nsubnet_ids = {json.dumps(subnets)}\n')
