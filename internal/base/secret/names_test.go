package secret

import (
	"strings"
	"testing"
)

func TestNames(t *testing.T) {
	for want, names := range map[bool]string{
		true: `passphrase private_key_passphrase jwt client_token MasterUserPassword SecretAccessKey SecretString DB_PASSWORD
			PGPASSWORD DB_PASS MYSQL_PWD PW GITHUB_TOKEN githubToken DB_PASSWORD_PROD password2 SECRET_KEY_BASE ENCRYPTION_KEY
			spring.datasource.password x-api-key access_key`,
		false: `ClientToken NextToken next_page_token creation_token SecretId token_name AWS_ACCESS_KEY_ID PWD OLDPWD region bypass
			DB_PASSWORD_FILE DB_SECRET_ARN password_length kms_key hash_key public_key http_tokens`,
	} {
		for name := range strings.FieldsSeq(names) {
			if IsSecretField(name) != want {
				t.Errorf("IsSecretField(%q) is %v", name, !want)
			}
		}
	}
}
