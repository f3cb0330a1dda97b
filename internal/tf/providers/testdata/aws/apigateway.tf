resource "aws_api_gateway_rest_api" "it" {
  name = "shop"
}

resource "aws_api_gateway_resource" "it" {
  rest_api_id = aws_api_gateway_rest_api.it.id
  parent_id   = aws_api_gateway_rest_api.it.root_resource_id
  path_part   = "orders"
}

resource "aws_api_gateway_method" "it" {
  rest_api_id   = aws_api_gateway_rest_api.it.id
  resource_id   = aws_api_gateway_resource.it.id
  http_method   = "GET"
  authorization = "NONE"
}

resource "aws_api_gateway_integration" "it" {
  rest_api_id = aws_api_gateway_rest_api.it.id
  resource_id = aws_api_gateway_resource.it.id
  http_method = aws_api_gateway_method.it.http_method
  type        = "MOCK"
}

resource "aws_api_gateway_method_response" "it" {
  rest_api_id = aws_api_gateway_rest_api.it.id
  resource_id = aws_api_gateway_resource.it.id
  http_method = aws_api_gateway_integration.it.http_method
  status_code = "200"
}

resource "aws_api_gateway_integration_response" "it" {
  rest_api_id = aws_api_gateway_rest_api.it.id
  resource_id = aws_api_gateway_resource.it.id
  http_method = aws_api_gateway_integration.it.http_method
  status_code = aws_api_gateway_method_response.it.status_code
}

resource "aws_api_gateway_deployment" "it" {
  rest_api_id = aws_api_gateway_rest_api.it.id
  depends_on  = [aws_api_gateway_integration.it]
}

resource "aws_api_gateway_stage" "it" {
  rest_api_id   = aws_api_gateway_rest_api.it.id
  deployment_id = aws_api_gateway_deployment.it.id
  stage_name    = "live"
}

resource "aws_api_gateway_authorizer" "it" {
  rest_api_id   = aws_api_gateway_rest_api.it.id
  name          = "users"
  type          = "COGNITO_USER_POOLS"
  provider_arns = [aws_cognito_user_pool.it.arn]
}

resource "aws_api_gateway_gateway_response" "it" {
  rest_api_id   = aws_api_gateway_rest_api.it.id
  response_type = "UNAUTHORIZED"
  status_code   = "401"
}

resource "aws_api_gateway_request_validator" "it" {
  rest_api_id = aws_api_gateway_rest_api.it.id
  name        = "body"
}

resource "aws_api_gateway_api_key" "it" {
  name = "partner"
}

resource "aws_api_gateway_usage_plan" "it" {
  name = "partners"
}

resource "aws_api_gateway_usage_plan_key" "it" {
  usage_plan_id = aws_api_gateway_usage_plan.it.id
  key_id        = aws_api_gateway_api_key.it.id
  key_type      = "API_KEY"
}

resource "aws_apigatewayv2_api" "it" {
  name          = "shop"
  protocol_type = "HTTP"
}

resource "aws_apigatewayv2_authorizer" "it" {
  api_id           = aws_apigatewayv2_api.it.id
  name             = "jwt"
  authorizer_type  = "JWT"
  identity_sources = ["$request.header.Authorization"]
  jwt_configuration {
    audience = ["shop"]
    issuer   = "https://login.example.test"
  }
}

resource "aws_apigatewayv2_integration" "it" {
  api_id             = aws_apigatewayv2_api.it.id
  integration_type   = "HTTP_PROXY"
  integration_method = "ANY"
  integration_uri    = "https://shop.example.test"
}

resource "aws_apigatewayv2_route" "it" {
  api_id    = aws_apigatewayv2_api.it.id
  route_key = "GET /orders"
}

resource "aws_apigatewayv2_stage" "it" {
  api_id = aws_apigatewayv2_api.it.id
  name   = "live"
}
