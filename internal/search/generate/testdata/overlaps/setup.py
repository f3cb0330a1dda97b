"""Makes the objects in moto, and prints their import IDs."""
import json

import boto3

ec2, iam = boto3.client("ec2"), boto3.client("iam")
ids = {}


def policy(**statement):
    return json.dumps({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", **statement}]})


trust = policy(Principal={"Service": "lambda.amazonaws.com"}, Action="sts:AssumeRole")
send = policy(Action="sqs:SendMessage", Resource="*")
vpc = ec2.create_vpc(CidrBlock="10.0.0.0/16")["Vpc"]["VpcId"]

# A role and a policy of one name. The policy is the role's boundary too.
arn = ids["aws_iam_policy.worker"] = iam.create_policy(PolicyName="worker", PolicyDocument=send)["Policy"]["Arn"]
iam.create_role(RoleName="worker", AssumeRolePolicyDocument=trust, PermissionsBoundary=arn)
iam.attach_role_policy(RoleName="worker", PolicyArn=arn)
iam.put_role_policy(RoleName="worker", PolicyName="send", PolicyDocument=send)
ids["aws_iam_role.worker"] = "worker"
ids["aws_iam_role_policy_attachment.worker"] = "worker/" + arn
ids["aws_iam_role_policy.send"] = "worker:send"

# The database lets the web servers in, and they may go out to it. Only the first rule is imported.
web = ids["aws_security_group.web"] = ec2.create_security_group(GroupName="web", Description="web", VpcId=vpc)["GroupId"]
db = ids["aws_security_group.db"] = ec2.create_security_group(GroupName="db", Description="db", VpcId=vpc)["GroupId"]
rule = lambda peer: [{"IpProtocol": "tcp", "FromPort": 5432, "ToPort": 5432, "UserIdGroupPairs": [{"GroupId": peer}]}]
ec2.authorize_security_group_ingress(GroupId=db, IpPermissions=rule(web))
ec2.authorize_security_group_egress(GroupId=web, IpPermissions=rule(db))
ids["aws_security_group_rule.from_web"] = f"{db}_ingress_tcp_5432_5432_{web}"
ssh = [{"IpProtocol": "tcp", "FromPort": 22, "ToPort": 22, "IpRanges": [{"CidrIp": "10.0.0.0/8"}]}]
ec2.authorize_security_group_egress(GroupId=db, IpPermissions=ssh)
made = ec2.authorize_security_group_ingress(GroupId=web, IpPermissions=ssh)
ec2.authorize_security_group_egress(GroupId=web, IpPermissions=ssh)
ids["aws_vpc_security_group_ingress_rule.ssh"] = made["SecurityGroupRules"][0]["SecurityGroupRuleId"]

# A route to a gateway, and an association with the same gateway.
gateway = ids["aws_internet_gateway.out"] = ec2.create_internet_gateway()["InternetGateway"]["InternetGatewayId"]
ec2.attach_internet_gateway(InternetGatewayId=gateway, VpcId=vpc)
ids["aws_internet_gateway_attachment.out"] = f"{gateway}:{vpc}"
table = ids["aws_route_table.public"] = ec2.create_route_table(VpcId=vpc)["RouteTable"]["RouteTableId"]
ec2.create_route(RouteTableId=table, DestinationCidrBlock="0.0.0.0/0", GatewayId=gateway)
ec2.associate_route_table(RouteTableId=table, GatewayId=gateway)
ids["aws_route.internet"] = table + "_0.0.0.0/0"
ids["aws_route_table_association.edge"] = f"{gateway}/{table}"

# The same rule in both directions, and a subnet as large as its network.
ids["aws_vpc.main"] = vpc
ids["aws_subnet.all"] = ec2.create_subnet(VpcId=vpc, CidrBlock="10.0.0.0/16")["Subnet"]["SubnetId"]
acl = ids["aws_network_acl.main"] = ec2.create_network_acl(VpcId=vpc)["NetworkAcl"]["NetworkAclId"]
for egress in (False, True):
    ec2.create_network_acl_entry(NetworkAclId=acl, RuleNumber=100, Protocol="6", RuleAction="allow", Egress=egress,
                                 CidrBlock="0.0.0.0/0", PortRange={"From": 443, "To": 443})
ids["aws_network_acl_rule.in"] = acl + ":100:6:false"

boto3.client("sqs").create_queue(QueueName="inbox", Attributes={"Policy": send})
queue = "https://sqs.us-east-1.amazonaws.com/123456789012/inbox"  # Only an ID: the provider asks moto.
ids["aws_sqs_queue.inbox"] = queue
ids["aws_sqs_queue_policy.inbox"] = queue

print(json.dumps(ids))
