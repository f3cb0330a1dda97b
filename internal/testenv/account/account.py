"""Fills an empty moto with an account that looks built by hand, through its API alone.

Usage: python account.py DIR, with AWS_ENDPOINT_URL and dummy keys set.
Writes DIR/manifest.json, and DIR/imports.tf for the objects that root/main.tf manages.
"""
import contextlib, io, json, os, sys, zipfile
import boto3

if not os.environ.get("AWS_ENDPOINT_URL", "").startswith("http://127.0.0.1:"):
    sys.exit("AWS_ENDPOINT_URL must name a moto on 127.0.0.1")

REGION, ACCOUNT = "us-east-1", "123456789012"
manifest, imports = [], []


def note(type_, id_, state="unmanaged"):
    """Enters an object under the type and the import ID that a reviewer would choose."""
    manifest.append({"type": "aws_" + type_, "id": id_, "state": state})
    return id_


def managed(address, id_):
    imports.append(f'import {{\n  to = aws_{address}\n  id = "{id_}"\n}}\n')
    return note(address.split(".")[0], id_, "managed")


def foreign(type_, id_):
    return note(type_, id_, "foreign")


def client(service):
    return boto3.client(service, region_name=REGION)


def policy(*statements):
    return json.dumps({"Version": "2012-10-17", "Statement": statements})


def allow(action, resource="*", **more):
    return {"Effect": "Allow", "Action": action, "Resource": resource, **more}


def tags(**pairs):
    return [{"Key": key, "Value": value} for key, value in pairs.items()]


def named(kind, name):
    return {"TagSpecifications": [{"ResourceType": kind, "Tags": tags(Name=name, team="shop")}]}


ec2, iam, s3, sqs, sns, logs, events = map(client, ["ec2", "iam", "s3", "sqs", "sns", "logs", "events"])
OWNER = {"AWS": f"arn:aws:iam::{ACCOUNT}:root"}

# Networks

default_vpc = foreign("vpc", ec2.describe_vpcs()["Vpcs"][0]["VpcId"])
for found in ec2.describe_subnets()["Subnets"]:
    foreign("subnet", found["SubnetId"])

vpc = managed("vpc.shop", ec2.create_vpc(CidrBlock="10.0.0.0/16", **named("vpc", "shop"))["Vpc"]["VpcId"])
data_vpc = note("vpc", ec2.create_vpc(CidrBlock="10.1.0.0/16", **named("vpc", "data"))["Vpc"]["VpcId"])
for found in ec2.describe_route_tables()["RouteTables"]:
    foreign("route_table", found["RouteTableId"])
default_groups = {g["VpcId"]: foreign("security_group", g["GroupId"]) for g in ec2.describe_security_groups()["SecurityGroups"]}
for found in ec2.describe_network_acls()["NetworkAcls"]:
    foreign("default_network_acl", found["NetworkAclId"])
    if found["VpcId"] == default_vpc:
        ec2.create_network_acl_entry(NetworkAclId=found["NetworkAclId"], RuleNumber=90, Protocol="-1", RuleAction="deny",
                                     Egress=False, CidrBlock="198.51.100.0/24")
        note("network_acl_rule", found["NetworkAclId"] + ":90:-1:false")


def subnet(name, network, cidr, zone):
    made = ec2.create_subnet(VpcId=network, CidrBlock=cidr, AvailabilityZone=REGION + zone, **named("subnet", name))
    return made["Subnet"]["SubnetId"]


public = [
    managed("subnet.public_a", subnet("public-a", vpc, "10.0.0.0/24", "a")),
    note("subnet", subnet("public-b", vpc, "10.0.1.0/24", "b")),
]
private = [note("subnet", subnet("private-" + z, vpc, f"10.0.{10 + i}.0/24", z)) for i, z in enumerate("ab")]
data = [note("subnet", subnet("data-" + z, data_vpc, f"10.1.{i}.0/24", z)) for i, z in enumerate("ab")]
note("subnet", subnet("scratch", default_vpc, "172.31.200.0/24", "a"))

gateway = ec2.create_internet_gateway(**named("internet-gateway", "shop"))["InternetGateway"]["InternetGatewayId"]
ec2.attach_internet_gateway(InternetGatewayId=note("internet_gateway", gateway), VpcId=vpc)
address = note("eip", ec2.allocate_address(Domain="vpc", **named("elastic-ip", "nat"))["AllocationId"])
nat = ec2.create_nat_gateway(SubnetId=public[0], AllocationId=address, ConnectivityType="public",
                             **named("natgateway", "shop"))["NatGateway"]
note("nat_gateway", nat["NatGatewayId"])
peering = ec2.create_vpc_peering_connection(VpcId=vpc, PeerVpcId=data_vpc)["VpcPeeringConnection"]["VpcPeeringConnectionId"]
ec2.accept_vpc_peering_connection(VpcPeeringConnectionId=note("vpc_peering_connection", peering))


def route(table, destination, **target):
    ec2.create_route(RouteTableId=table, DestinationCidrBlock=destination, **target)
    note("route", f"{table}_{destination}")


for name, subnets, target in [
    ("public", public, {"GatewayId": gateway}), ("private", private, {"NatGatewayId": nat["NatGatewayId"]}),
]:
    table = note("route_table", ec2.create_route_table(VpcId=vpc, **named("route-table", name))["RouteTable"]["RouteTableId"])
    route(table, "0.0.0.0/0", **target)
    for member in subnets:
        ec2.associate_route_table(RouteTableId=table, SubnetId=member)
        note("route_table_association", f"{member}/{table}")
route(table, "10.1.0.0/16", VpcPeeringConnectionId=peering)
main_table = ec2.describe_route_tables(Filters=[{"Name": "vpc-id", "Values": [data_vpc]}])["RouteTables"][0]
route(main_table["RouteTableId"], "10.0.0.0/16", VpcPeeringConnectionId=peering)
endpoint = ec2.create_vpc_endpoint(VpcId=vpc, ServiceName=f"com.amazonaws.{REGION}.s3", VpcEndpointType="Gateway")
note("vpc_endpoint", endpoint["VpcEndpoint"]["VpcEndpointId"])

acl = note("network_acl", ec2.create_network_acl(VpcId=data_vpc, **named("network-acl", "data"))["NetworkAcl"]["NetworkAclId"])
for egress in (False, True):
    ec2.create_network_acl_entry(NetworkAclId=acl, RuleNumber=100, Protocol="6", RuleAction="allow", Egress=egress,
                                 CidrBlock="10.0.0.0/16", PortRange={"From": 5432, "To": 5432})
    note("network_acl_rule", f"{acl}:100:6:{str(egress).lower()}")
offices = ec2.create_managed_prefix_list(PrefixListName="offices", MaxEntries=5, AddressFamily="IPv4",
                                         Entries=[{"Cidr": "192.0.2.0/24", "Description": "main"}])
note("ec2_managed_prefix_list", offices["PrefixList"]["PrefixListId"])


def open_port(group, port, **source):
    source = source or {"IpRanges": [{"CidrIp": "0.0.0.0/0"}]}
    made = ec2.authorize_security_group_ingress(
        GroupId=group, IpPermissions=[{"IpProtocol": "tcp", "FromPort": port, "ToPort": port, **source}])
    return made["SecurityGroupRules"][0]["SecurityGroupRuleId"]


def security_group(name, network):
    group = ec2.create_security_group(GroupName=name, Description=name, VpcId=network)["GroupId"]
    rules = ec2.describe_security_group_rules(Filters=[{"Name": "group-id", "Values": [group]}])["SecurityGroupRules"]
    return group, rules[0]["SecurityGroupRuleId"]


groups = {}
for name, network in [("balancer", vpc), ("web", vpc), ("database", data_vpc), ("scratch", default_vpc)]:
    groups[name], egress_rule = security_group(name, network)
    note("security_group", groups[name])
    note("vpc_security_group_egress_rule", egress_rule)
for rule in [
    open_port(groups["balancer"], 80), open_port(groups["balancer"], 443), open_port(groups["scratch"], 22),
    open_port(groups["web"], 8080, UserIdGroupPairs=[{"GroupId": groups["balancer"]}]),
    open_port(groups["database"], 5432, IpRanges=[{"CidrIp": "10.0.0.0/16"}]), open_port(default_groups[default_vpc], 3389),
]:
    note("vpc_security_group_ingress_rule", rule)

# The root writes this group's rules inline.
bastion, egress_rule = security_group("bastion", vpc)
managed("security_group.bastion", bastion)
note("vpc_security_group_egress_rule", egress_rule, "managed")
note("vpc_security_group_ingress_rule", open_port(bastion, 22, IpRanges=[{"CidrIp": "192.0.2.0/24"}]), "managed")

# IAM


def role(name, service):
    trust = policy({"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": service + ".amazonaws.com"}})
    return iam.create_role(RoleName=name, AssumeRolePolicyDocument=trust)["Role"]["Arn"]


policies = {}
for name, action in [("read-assets", "s3:GetObject"), ("write-logs", "logs:PutLogEvents"), ("send-orders", "sqs:SendMessage")]:
    policies[name] = note("iam_policy", iam.create_policy(PolicyName=name, PolicyDocument=policy(allow(action)))["Policy"]["Arn"])
roles = {}
for name, service in [("web", "ec2"), ("resize", "lambda"), ("checkout", "events"), ("deploy", "codebuild")]:
    roles[name] = role(name, service)
    managed("iam_role.deploy", name) if name == "deploy" else note("iam_role", name)
    iam.put_role_policy(RoleName=name, PolicyName="extra", PolicyDocument=policy(allow("*" if name == "deploy" else "ssm:Get*")))
    note("iam_role_policy", name + ":extra")
    iam.attach_role_policy(RoleName=name, PolicyArn=policies["write-logs"])
    note("iam_role_policy_attachment", f"{name}/{policies['write-logs']}")
iam.create_instance_profile(InstanceProfileName=note("iam_instance_profile", "web"))
iam.add_role_to_instance_profile(InstanceProfileName="web", RoleName="web")
foreign("iam_role", iam.create_service_linked_role(AWSServiceName="autoscaling.amazonaws.com")["Role"]["RoleName"])

iam.create_group(GroupName=note("iam_group", "developers"))
iam.attach_group_policy(GroupName="developers", PolicyArn=policies["read-assets"])
note("iam_group_policy_attachment", f"developers/{policies['read-assets']}")
for name in ("ci", "backup", "support", "audit", "reports"):
    iam.create_user(UserName=note("iam_user", name))
    iam.attach_user_policy(UserName=name, PolicyArn=policies["send-orders"])
    note("iam_user_policy_attachment", f"{name}/{policies['send-orders']}")
iam.add_user_to_group(GroupName="developers", UserName="ci")
note("iam_user_group_membership", "ci/developers")
iam.put_user_policy(UserName="backup", PolicyName="snapshots", PolicyDocument=policy(allow("ec2:CreateSnapshot")))
note("iam_user_policy", "backup:snapshots")
note("iam_access_key", iam.create_access_key(UserName="ci")["AccessKey"]["AccessKeyId"])

# Keys, secrets and parameters

kms, secrets, ssm = map(client, ["kms", "secretsmanager", "ssm"])
key = kms.create_key(Description="Orders")["KeyMetadata"]
kms.create_alias(AliasName=note("kms_alias", "alias/orders"), TargetKeyId=note("kms_key", key["KeyId"]))
for name in ("shop/database", "shop/payments"):
    secret = secrets.create_secret(Name=name, SecretString="not-a-real-password-" + name[5:])
    note("secretsmanager_secret", secret["ARN"])
    note("secretsmanager_secret_version", f"{secret['ARN']}|{secret['VersionId']}")
secrets.put_resource_policy(SecretId=note("secretsmanager_secret_policy", secret["ARN"]),
                            ResourcePolicy=policy(allow("secretsmanager:GetSecretValue", Principal=OWNER)))
ssm.put_parameter(Name=managed("ssm_parameter.stage", "/shop/stage"), Type="String", Value="production")
for name, kind in [("colour", "String"), ("currency", "String"), ("regions", "StringList"), ("token", "SecureString"),
                   ("locale", "String"), ("timeout", "String")]:
    ssm.put_parameter(Name=note("ssm_parameter", "/shop/" + name), Type=kind, Value="value-of-" + name)

# Buckets

for name in ("shop-assets", "shop-logs", "shop-site", "shop-exports"):
    s3.create_bucket(Bucket=managed("s3_bucket.assets", name) if name == "shop-assets" else note("s3_bucket", name))
s3.put_bucket_versioning(Bucket=managed("s3_bucket_versioning.assets", "shop-assets"), VersioningConfiguration={"Status": "Enabled"})
s3.put_bucket_versioning(Bucket=note("s3_bucket_versioning", "shop-exports"), VersioningConfiguration={"Status": "Enabled"})
for name in ("shop-assets", "shop-site"):
    s3.put_bucket_policy(Bucket=note("s3_bucket_policy", name), Policy=policy(allow("s3:GetObject", f"arn:aws:s3:::{name}/*", Principal="*")))
s3.put_bucket_encryption(Bucket=note("s3_bucket_server_side_encryption_configuration", "shop-exports"), ServerSideEncryptionConfiguration={
    "Rules": [{"ApplyServerSideEncryptionByDefault": {"SSEAlgorithm": "aws:kms", "KMSMasterKeyID": key["Arn"]}}]})
s3.put_public_access_block(Bucket=note("s3_bucket_public_access_block", "shop-exports"), PublicAccessBlockConfiguration={
    "BlockPublicAcls": True, "IgnorePublicAcls": True, "BlockPublicPolicy": True, "RestrictPublicBuckets": True})
s3.put_bucket_lifecycle_configuration(Bucket=note("s3_bucket_lifecycle_configuration", "shop-logs"), LifecycleConfiguration={
    "Rules": [{"ID": "expire", "Status": "Enabled", "Filter": {"Prefix": "access/"}, "Expiration": {"Days": 30}}]})
s3.put_bucket_cors(Bucket=note("s3_bucket_cors_configuration", "shop-site"), CORSConfiguration={
    "CORSRules": [{"AllowedMethods": ["GET"], "AllowedOrigins": ["https://shop.example"]}]})
s3.put_bucket_website(Bucket=note("s3_bucket_website_configuration", "shop-site"),
                      WebsiteConfiguration={"IndexDocument": {"Suffix": "index.html"}})
s3.put_object(Bucket="shop-site", Key="index.html", Body=b"Hello")

# Queues, topics, events and logs


def queue_arn(name):
    return f"arn:aws:sqs:{REGION}:{ACCOUNT}:{name}"


def queue_url(name):
    """The provider imports a queue by no other form of URL."""
    return f"https://sqs.{REGION}.amazonaws.com/{ACCOUNT}/{name}"


def queue(name, **more):
    sqs.create_queue(QueueName=name, **more)
    return queue_url(name)


managed("sqs_queue.emails", queue("emails"))
for name in ("orders-failed", "refunds", "exports", "thumbnails"):
    note("sqs_queue", queue(name))
orders = note("sqs_queue", queue("orders", tags={"team": "checkout"}, Attributes={
    "RedrivePolicy": json.dumps({"deadLetterTargetArn": queue_arn("orders-failed"), "maxReceiveCount": 5}),
    "Policy": policy(allow("sqs:SendMessage", queue_arn("orders"), Principal={"Service": "sns.amazonaws.com"})),
}))
note("sqs_queue_policy", orders)
note("sqs_queue_redrive_policy", orders)
managed("sns_topic.deploys", sns.create_topic(Name="deploys")["TopicArn"])
placed, alerts = (note("sns_topic", sns.create_topic(Name=name)["TopicArn"]) for name in ("order-placed", "alerts"))
note("sns_topic_subscription", sns.subscribe(TopicArn=placed, Protocol="sqs", Endpoint=queue_arn("orders"))["SubscriptionArn"])
sns.set_topic_attributes(TopicArn=note("sns_topic_policy", alerts), AttributeName="Policy",
                         AttributeValue=policy(allow("sns:Publish", alerts, Principal={"Service": "cloudwatch.amazonaws.com"})))

logs.create_log_group(logGroupName=managed("cloudwatch_log_group.deploys", "/shop/deploys"))
for name in ("/shop/web", "/shop/checkout", "/shop/worker", "/aws/lambda/resize"):
    logs.create_log_group(logGroupName=note("cloudwatch_log_group", name))
    logs.put_retention_policy(logGroupName=name, retentionInDays=30)
logs.put_metric_filter(logGroupName="/shop/web", filterName="errors", filterPattern="ERROR", metricTransformations=[
    {"metricName": "Errors", "metricNamespace": "Shop", "metricValue": "1"}])
note("cloudwatch_log_metric_filter", "/shop/web:errors")

client("kinesis").create_stream(StreamName=note("kinesis_stream", "clicks"), ShardCount=1)
clicks = f"arn:aws:kinesis:{REGION}:{ACCOUNT}:stream/clicks"
foreign("cloudwatch_event_bus", "default")
events.create_event_bus(Name=note("cloudwatch_event_bus", "shop"))
events.put_rule(Name=note("cloudwatch_event_rule", "nightly"), ScheduleExpression="rate(1 day)")
events.put_targets(Rule="nightly", Targets=[{"Id": "checkout", "Arn": clicks, "RoleArn": roles["checkout"]}, {"Id": "alerts", "Arn": alerts}])
for name in ("checkout", "alerts"):
    note("cloudwatch_event_target", "default/nightly/" + name)

# Functions, tables, images and containers

code = io.BytesIO()
with zipfile.ZipFile(code, "w") as archive:
    archive.writestr("main.py", "def handle(event, context):\n    return event\n")
functions = client("lambda")
functions.create_function(FunctionName=note("lambda_function", "resize"), Runtime="python3.12", Role=roles["resize"],
                          Handler="main.handle", Code={"ZipFile": code.getvalue()}, Environment={"Variables": {"BUCKET": "shop-assets"}})
functions.add_permission(FunctionName="resize", StatementId="uploads", Action="lambda:InvokeFunction",
                         Principal="s3.amazonaws.com", SourceArn="arn:aws:s3:::shop-assets")
note("lambda_permission", "resize/uploads")
note("lambda_event_source_mapping", functions.create_event_source_mapping(FunctionName="resize", EventSourceArn=queue_arn("orders"))["UUID"])

for name in ("carts", "sessions", "stock"):
    client("dynamodb").create_table(
        TableName=note("dynamodb_table", name), BillingMode="PAY_PER_REQUEST",
        KeySchema=[{"AttributeName": "id", "KeyType": "HASH"}], AttributeDefinitions=[{"AttributeName": "id", "AttributeType": "S"}])

ecr, ecs = client("ecr"), client("ecs")
for name in ("shop/web", "shop/worker", "shop/reports", "shop/proxy"):
    ecr.create_repository(repositoryName=note("ecr_repository", name))
ecr.put_lifecycle_policy(repositoryName=note("ecr_lifecycle_policy", "shop/web"), lifecyclePolicyText=json.dumps({"rules": [
    {"rulePriority": 1, "selection": {"tagStatus": "any", "countType": "imageCountMoreThan", "countNumber": 20}, "action": {"type": "expire"}}]}))
ecr.set_repository_policy(repositoryName=note("ecr_repository_policy", "shop/web"),
                          policyText=policy({"Sid": "pull", "Effect": "Allow", "Principal": OWNER, "Action": "ecr:BatchGetImage"}))
ecs.create_cluster(clusterName=note("ecs_cluster", "shop"))
for version, enter in [("1", foreign), ("2", note)]:
    task = ecs.register_task_definition(family="worker", containerDefinitions=[{"name": "worker", "image": "worker:" + version, "memory": 256}])
    enter("ecs_task_definition", task["taskDefinition"]["taskDefinitionArn"])

# Instances and load balancers

image = ec2.describe_images(Owners=["amazon"])["Images"][0]["ImageId"]
ec2.create_key_pair(KeyName=note("key_pair", "operations"))
instance = ec2.run_instances(ImageId=image, InstanceType="t3.micro", MinCount=1, MaxCount=1, SubnetId=private[0], KeyName="operations",
                             SecurityGroupIds=[groups["web"]], **named("instance", "reports"))["Instances"][0]["InstanceId"]
note("instance", instance)
volume = note("ebs_volume", ec2.create_volume(AvailabilityZone=REGION + "a", Size=20, **named("volume", "reports"))["VolumeId"])
ec2.attach_volume(Device="/dev/sdf", InstanceId=instance, VolumeId=volume)
note("volume_attachment", f"/dev/sdf:{volume}:{instance}")

elb = client("elbv2")
balancer = elb.create_load_balancer(Name="shop", Subnets=public, SecurityGroups=[groups["balancer"]])["LoadBalancers"][0]["LoadBalancerArn"]
note("lb", balancer)
web, reports = (
    note("lb_target_group", elb.create_target_group(Name=name, Protocol="HTTP", Port=8080, VpcId=vpc)["TargetGroups"][0]["TargetGroupArn"])
    for name in ("web", "reports"))
listener = elb.create_listener(LoadBalancerArn=balancer, Protocol="HTTP", Port=80, DefaultActions=[{"Type": "forward", "TargetGroupArn": web}])
listener = note("lb_listener", listener["Listeners"][0]["ListenerArn"])
rule = elb.create_rule(ListenerArn=listener, Priority=10, Actions=[{"Type": "forward", "TargetGroupArn": reports}],
                       Conditions=[{"Field": "path-pattern", "PathPatternConfig": {"Values": ["/reports/*"]}}])
note("lb_listener_rule", rule["Rules"][0]["RuleArn"])

template = ec2.create_launch_template(LaunchTemplateName="web", LaunchTemplateData={"ImageId": image, "InstanceType": "t3.micro"})
template = note("launch_template", template["LaunchTemplate"]["LaunchTemplateId"])
scaling = client("autoscaling")
scaling.create_auto_scaling_group(
    AutoScalingGroupName=note("autoscaling_group", "web"), MinSize=2, MaxSize=4, VPCZoneIdentifier=",".join(private),
    LaunchTemplate={"LaunchTemplateId": template, "Version": "$Latest"}, TargetGroupARNs=[web])
for member in scaling.describe_auto_scaling_instances()["AutoScalingInstances"]:
    foreign("instance", member["InstanceId"])

# Names, APIs, users and files

dns = client("route53")
zone = note("route53_zone", dns.create_hosted_zone(Name="shop.example", CallerReference="shop")["HostedZone"]["Id"].split("/")[-1])
for name, kind, value in [
    ("shop.example", "A", "192.0.2.10"), ("www.shop.example", "CNAME", "shop.example"), ("shop.example", "MX", "10 mail.shop.example"),
]:
    dns.change_resource_record_sets(HostedZoneId=zone, ChangeBatch={"Changes": [
        {"Action": "CREATE", "ResourceRecordSet": {"Name": name, "Type": kind, "TTL": 300, "ResourceRecords": [{"Value": value}]}}]})
    note("route53_record", f"{zone}_{name}_{kind}")
for kind in ("NS", "SOA"):
    foreign("route53_record", f"{zone}_shop.example_{kind}")

http = client("apigatewayv2")
api = note("apigatewayv2_api", http.create_api(Name="shop", ProtocolType="HTTP")["ApiId"])
integration = http.create_integration(ApiId=api, IntegrationType="HTTP_PROXY", IntegrationMethod="GET", PayloadFormatVersion="1.0",
                                      IntegrationUri="https://shop.example/orders")["IntegrationId"]
note("apigatewayv2_integration", f"{api}/{integration}")
note("apigatewayv2_route", f"{api}/" + http.create_route(ApiId=api, RouteKey="GET /orders", Target="integrations/" + integration)["RouteId"])

rds = client("rds")
rds.create_db_subnet_group(DBSubnetGroupName=note("db_subnet_group", "orders"), DBSubnetGroupDescription="Orders", SubnetIds=data)
files = note("efs_file_system", client("efs").create_file_system(CreationToken="uploads", Tags=tags(Name="uploads"))["FileSystemId"])
note("efs_access_point", client("efs").create_access_point(FileSystemId=files, ClientToken="uploads")["AccessPointId"])
foreign("athena_workgroup", "primary")

# A stack, with a named resource, an unnamed one and one whose name is built.

stack = client("cloudformation")
foreign("cloudformation_stack", "billing")
stack.create_stack(StackName="billing", TemplateBody="""
Resources:
  Invoices:
    Type: AWS::SQS::Queue
    Properties: {QueueName: invoices}
  Archive:
    Type: AWS::S3::Bucket
  Paid:
    Type: AWS::SNS::Topic
    Properties: {TopicName: !Sub "${AWS::StackName}-paid"}
  Clients:
    Type: AWS::EC2::SecurityGroup
    Properties: {GroupDescription: Clients, VpcId: %s}
""" % vpc)
made = {r["LogicalResourceId"]: r["PhysicalResourceId"] for r in stack.describe_stack_resources(StackName="billing")["StackResources"]}
foreign("sqs_queue", queue_url("invoices"))
foreign("s3_bucket", made["Archive"])
foreign("sns_topic", made["Paid"])
foreign("security_group", made["Clients"])

# moto loads every service on the first such call, which on a busy machine takes longer than a listing waits.
# The call then fails on the cluster that has no tags, so the account also tests listing the tags in parts.
tagging = client("resourcegroupstaggingapi")
with contextlib.suppress(tagging.exceptions.ClientError):
    tagging.get_resources()

with open(os.path.join(sys.argv[1], "manifest.json"), "w") as file:
    json.dump(manifest, file, indent=1)
with open(os.path.join(sys.argv[1], "imports.tf"), "w") as file:
    file.write("\n".join(imports))
