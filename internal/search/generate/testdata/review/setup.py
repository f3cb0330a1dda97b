"""Makes the objects in moto, and prints their import IDs."""
import io, json, zipfile

import boto3

ec2, iam, sns, kms, scaling = (boto3.client(n) for n in ("ec2", "iam", "sns", "kms", "autoscaling"))
ids = {}


def policy(**statement):
    return json.dumps({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", **statement}]})


# Rules, routes and tags.
tags = [{"ResourceType": "security-group", "Tags": [{"Key": "Team", "Value": "shop"}]}]
vpc = ids["aws_vpc.main"] = ec2.create_vpc(CidrBlock="10.0.0.0/16")["Vpc"]["VpcId"]
group = ec2.create_security_group(GroupName="web", Description="Web", VpcId=vpc, TagSpecifications=tags)["GroupId"]
ec2.authorize_security_group_ingress(GroupId=group, IpPermissions=[
    {"IpProtocol": "tcp", "FromPort": 443, "ToPort": 443, "IpRanges": [{"CidrIp": "10.0.0.0/8"}]}])
ids["aws_security_group.web"] = group
gateway = ids["aws_internet_gateway.out"] = ec2.create_internet_gateway()["InternetGateway"]["InternetGatewayId"]
table = ids["aws_route_table.public"] = ec2.create_route_table(VpcId=vpc)["RouteTable"]["RouteTableId"]
ec2.create_route(RouteTableId=table, DestinationCidrBlock="0.0.0.0/0", GatewayId=gateway)

# Policies that the cloud supplied, and one that a person wrote.
ids["aws_kms_key.plain"] = kms.create_key()["KeyMetadata"]["KeyId"]
ids["aws_kms_key.open"] = kms.create_key(Policy=policy(Principal={"AWS": "*"}, Action="kms:*", Resource="*"))["KeyMetadata"]["KeyId"]
topic = ids["aws_sns_topic.alerts"] = sns.create_topic(Name="alerts")["TopicArn"]

# Arguments that an import cannot read.
trust = policy(Principal={"Service": "lambda.amazonaws.com"}, Action="sts:AssumeRole")
role = iam.create_role(RoleName="fn-case", AssumeRolePolicyDocument=trust)["Role"]["Arn"]
code = io.BytesIO()
with zipfile.ZipFile(code, "w") as archive:
    archive.writestr("app.py", "")
function = boto3.client("lambda").create_function(
    FunctionName="fn-case", Role=role, Runtime="python3.12", Handler="app.handler", Code={"ZipFile": code.getvalue()},
    Environment={"Variables": {"DB_PASSWORD": "made-up-value"}})["FunctionArn"]
ids["aws_iam_role.r"] = ids["aws_lambda_function.f"] = "fn-case"
calls = policy(Action="lambda:InvokeFunction", Resource=function + ":*")
ids["aws_iam_policy.call"] = iam.create_policy(PolicyName="call", PolicyDocument=calls)["Policy"]["Arn"]
ids["aws_key_pair.deploy"] = ec2.create_key_pair(KeyName="deploy")["KeyName"]
ids["aws_secretsmanager_secret.db"] = boto3.client("secretsmanager").create_secret(Name="db")["ARN"]
ids["aws_sns_topic_subscription.f"] = sns.subscribe(TopicArn=topic, Protocol="lambda", Endpoint=function)["SubscriptionArn"]
subnet = ec2.create_subnet(VpcId=vpc, CidrBlock="10.0.2.0/24")["Subnet"]["SubnetId"]
image = {"ImageId": ec2.describe_images()["Images"][0]["ImageId"], "InstanceType": "t3.micro"}
ec2.create_launch_template(LaunchTemplateName="web", LaunchTemplateData=image)
scaling.create_auto_scaling_group(
    AutoScalingGroupName="web", MinSize=0, MaxSize=2, VPCZoneIdentifier=subnet,
    LaunchTemplate={"LaunchTemplateName": "web", "Version": "1"})
scaling.put_scaling_policy(AutoScalingGroupName="web", PolicyName="up", AdjustmentType="ChangeInCapacity", ScalingAdjustment=1)
ids["aws_autoscaling_group.web"], ids["aws_autoscaling_policy.up"] = "web", "web/up"

# Many objects that are alike. Only the first has the default, which is 30.
for n in range(6):
    boto3.client("sqs").create_queue(QueueName=f"jobs-{n}", Attributes={"VisibilityTimeout": str(30 + n)})
    ids[f"aws_sqs_queue.jobs_{n}"] = f"https://sqs.us-east-1.amazonaws.com/123456789012/jobs-{n}"

print(json.dumps(ids))
