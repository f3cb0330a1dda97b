package main

import (
	"fmt"
	"hash/crc32"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// addSecretManager serves secrets and their versions: https://cloud.google.com/secret-manager/docs/reference/rest
func (s *server) addSecretManager() {
	const secrets = "/secretmanager/v1/projects/{project}/secrets"
	for pattern, h := range map[string]handler{
		"GET " + secrets:                             s.listSecrets,
		"POST " + secrets:                            s.createSecret,
		"GET " + secrets + "/{id}":                   s.getSecret,
		"POST " + secrets + "/{id}":                  s.addVersion,
		"PATCH " + secrets + "/{id}":                 s.updateSecret,
		"DELETE " + secrets + "/{id}":                func(r request) (object, *apiError) { return s.remove(r.name) },
		"GET " + secrets + "/{id}/versions/{which}":  s.getVersion,
		"POST " + secrets + "/{id}/versions/{which}": s.setVersionState,
	} {
		s.handle(pattern, func(r request) (object, *apiError) {
			r.name = withProjectNumber(r.name)
			return h(r)
		})
	}
}

// withProjectNumber rewrites a resource name as Secret Manager does. It accepts a project's
// ID, and always answers with the project's number, which here is made from the ID.
func withProjectNumber(name string) string {
	parts := strings.Split(name, "/")
	if _, err := strconv.ParseUint(parts[1], 10, 64); err != nil {
		parts[1] = fmt.Sprintf("10%010d", crc32.ChecksumIEEE([]byte(parts[1])))
	}
	return strings.Join(parts, "/")
}

func now() string { return time.Now().UTC().Format(time.RFC3339Nano) }

func (s *server) listSecrets(r request) (object, *apiError) {
	return object{"secrets": s.children(r.name)}, nil
}

func (s *server) createSecret(r request) (object, *apiError) {
	id := r.URL.Query().Get("secretId")
	if id == "" || r.body["replication"] == nil {
		return nil, invalid("A secret needs a secretId and a replication policy.")
	}
	r.body["createTime"] = now()
	return s.create(r.name+"/"+id, r.body)
}

func (s *server) getSecret(r request) (object, *apiError) {
	if r.verb != "" {
		return s.iamPolicy(r.name, r)
	}
	return s.get(r.name)
}

func (s *server) updateSecret(r request) (object, *apiError) {
	return s.update(r.name, r.body, r.URL.Query().Get("updateMask"), "name", "createTime")
}

func (s *server) addVersion(r request) (object, *apiError) {
	if r.verb != "addVersion" {
		return s.iamPolicy(r.name, r)
	}
	if _, failure := s.get(r.name); failure != nil {
		return nil, failure
	}
	payload, given := r.body["payload"].(object)
	if !given {
		return nil, invalid("A version needs a payload.")
	}
	name := fmt.Sprintf("%s/versions/%d", r.name, len(s.children(r.name+"/versions"))+1)
	s.payloads[name] = payload
	return s.create(name, object{"createTime": now(), "state": "ENABLED"})
}

func (s *server) getVersion(r request) (object, *apiError) {
	if versions, latest := strings.CutSuffix(r.name, "/latest"); latest {
		r.name = fmt.Sprintf("%s/%d", versions, len(s.children(versions)))
	}
	version, failure := s.get(r.name)
	switch {
	case failure != nil || r.verb == "":
		return version, failure
	case r.verb != "access":
		return nil, invalid("The mock does not know %q.", r.verb)
	case version["state"] != "ENABLED":
		return nil, wrongState(version)
	}
	return object{"name": r.name, "payload": s.payloads[r.name]}, nil
}

func (s *server) setVersionState(r request) (object, *apiError) {
	state := map[string]string{"enable": "ENABLED", "disable": "DISABLED", "destroy": "DESTROYED"}[r.verb]
	version, failure := s.get(r.name)
	switch {
	case failure != nil:
		return nil, failure
	case state == "":
		return nil, invalid("The mock does not know %q.", r.verb)
	case version["state"] == "DESTROYED":
		return nil, wrongState(version)
	case state == "DESTROYED":
		version["destroyTime"] = now()
	}
	version["state"] = state
	return version, nil
}

func wrongState(version object) *apiError {
	message := fmt.Sprintf("%s is %s.", version["name"], version["state"])
	return &apiError{http.StatusBadRequest, "FAILED_PRECONDITION", message}
}
