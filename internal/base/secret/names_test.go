package secret

import (
	"strings"
	"testing"
)

func TestNames(t *testing.T) {
	for want, names := range map[bool]string{
		true: `passphrase private_key_passphrase jwt client_token MasterUserPassword SecretAccessKey SecretString DB_PASSWORD
			PGPASSWORD DB_PASS MYSQL_PWD PW GITHUB_TOKEN githubToken DB_PASSWORD_PROD password2 SECRET_KEY_BASE ENCRYPTION_KEY
			spring.datasource.password x-api-key access_key dbPwd adminPass password_prod api_token_staging api_keys`,
		false: `ClientToken NextToken next_page_token creation_token SecretId token_name AWS_ACCESS_KEY_ID PWD OLDPWD region bypass
			DB_PASSWORD_FILE DB_SECRET_ARN password_length kms_key hash_key public_key http_tokens secrets password_policy Bypass`,
	} {
		for name := range strings.FieldsSeq(names) {
			if IsSecretField(name) != want {
				t.Errorf("IsSecretField(%q) is %v", name, !want)
			}
		}
	}
}

func TestAuthorizationIsAHeaderOrAMethod(t *testing.T) {
	for value, want := range map[string]bool{
		"Token made-up-1234": true, "made-up-1234": true, "COGNITO_USER_POOLS": false, "Bearer ${stageVariables.token1}": false,
	} {
		if IsNamedSecret("Authorization", value) != want {
			t.Errorf("for %q it is %v", value, !want)
		}
	}
}
