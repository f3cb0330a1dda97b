"""Makes the objects for main.tf in moto, and prints as JSON the IDs that a search must find."""
import json
import os

import boto3


def client(service):
    return boto3.client(service, region_name="us-east-1")


def named(kind, name):
    return [{"ResourceType": kind, "Tags": [{"Key": "Name", "Value": name}]}]


ec2, dns, api = client("ec2"), client("route53"), client("apigatewayv2")


def vpc(cidr, name):
    return ec2.create_vpc(CidrBlock=cidr, TagSpecifications=named("vpc", name))["Vpc"]["VpcId"]


def group(name, vpc_id, description="Managed by Terraform"):
    return ec2.create_security_group(GroupName=name, Description=description, VpcId=vpc_id)["GroupId"]


mine, theirs, prod = vpc("10.1.0.0/16", "mine"), vpc("10.2.0.0/16", "theirs"), vpc("10.3.0.0/16", "main")
default = ec2.describe_vpcs(Filters=[{"Name": "is-default", "Values": ["true"]}])["Vpcs"][0]["VpcId"]
gateway = ec2.create_internet_gateway()["InternetGateway"]["InternetGatewayId"]
ec2.attach_internet_gateway(InternetGatewayId=gateway, VpcId=mine)
ec2.create_subnet(VpcId=mine, CidrBlock="10.1.1.0/24", AvailabilityZone="us-east-1b")
routed = ec2.create_subnet(VpcId=mine, CidrBlock="10.1.3.0/24")["Subnet"]["SubnetId"]
table = ec2.create_route_table(VpcId=mine, TagSpecifications=named("route-table", "old"))["RouteTable"]["RouteTableId"]
ec2.associate_route_table(RouteTableId=table, SubnetId=routed)

web, plain = group("web", mine), group("plain", default)
ec2.authorize_security_group_ingress(GroupId=web, IpPermissions=[
    {"IpProtocol": "tcp", "FromPort": 80, "ToPort": 80, "IpRanges": [{"CidrIp": "10.0.0.0/8"}]}])
group("edge", mine, "Made in the console")
group("theirs", theirs)
acl = ec2.create_network_acl(VpcId=mine, TagSpecifications=named("network-acl", "edge"))["NetworkAcl"]["NetworkAclId"]
ec2.create_network_acl_entry(NetworkAclId=acl, RuleNumber=100, Protocol="6", RuleAction="allow", Egress=False,
                             CidrBlock="10.1.0.0/16", PortRange={"From": 80, "To": 80})

comment = {"Comment": "Managed by Terraform"}
dns.create_hosted_zone(Name="internal.example.com", CallerReference="1", VPC={"VPCRegion": "us-east-1", "VPCId": theirs},
                       HostedZoneConfig={"PrivateZone": True, **comment})
public = dns.create_hosted_zone(Name="example.com", CallerReference="2", HostedZoneConfig=comment)["HostedZone"]["Id"]
dns.change_resource_record_sets(HostedZoneId=public, ChangeBatch={"Changes": [{"Action": "CREATE", "ResourceRecordSet": {
    "Name": "www.example.com", "Type": "A", "TTL": 60, "ResourceRecords": [{"Value": "192.0.2.1"}]}}]})

role = "tagged-20260101000000000000000001"
client("iam").create_role(RoleName=role, Tags=[{"Key": "Env", "Value": "prod"}], AssumeRolePolicyDocument=json.dumps({
    "Version": "2012-10-17",
    "Statement": [{"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "ec2.amazonaws.com"}}]}))

old_api = api.create_api(Name="old", ProtocolType="HTTP")["ApiId"]
api.create_integration(ApiId=old_api, IntegrationType="HTTP_PROXY", IntegrationMethod="GET",
                       IntegrationUri="https://example.com/ping")
with open("terraform.tfvars", "w") as file:
    file.write(f'old_api = "{old_api}"\n')

client("kms").create_key(Description="the app key", KeyUsage="ENCRYPT_DECRYPT")
client("sns").create_topic(Name="app")
client("secretsmanager").create_secret(Name="app")

os.makedirs("terraform.tfstate.d/prod")
with open("terraform.tfstate.d/prod/terraform.tfstate", "w") as file:
    json.dump({"version": 4, "serial": 1, "lineage": "prod", "resources": [{
        "mode": "managed", "type": "aws_vpc", "name": "of_prod",
        "provider": 'provider["registry.terraform.io/hashicorp/aws"]',
        "instances": [{"schema_version": 1, "attributes": {"id": prod}}]}]}, file)

print(json.dumps({
    "aws_vpc.mine": mine, "aws_subnet.routed": routed, "aws_security_group.web": web,
    'aws_security_group.in_default_vpc["plain"]': plain, "aws_iam_role.prefixed": role,
    "aws_network_acl.edge": acl, "aws_network_acl_rule.http": acl + ":100:tcp:false"}))
