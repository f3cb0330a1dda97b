package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// object is a resource in its JSON form.
type object = map[string]any

// server keeps the resources of both services in memory.
type server struct {
	*http.ServeMux

	mu sync.Mutex
	// objects are keyed by resource name, such as "projects/p/topics/t".
	objects map[string]object
	// payloads has the data of each secret version, which only :access returns.
	payloads map[string]object
}

// apiError is an error in the form that all of Google's APIs use.
type apiError struct {
	Code    int    `json:"code"`
	Status  string `json:"status"`
	Message string `json:"message"`
}

func notFound(name string) *apiError {
	return &apiError{http.StatusNotFound, "NOT_FOUND", name + " was not found."}
}

func invalid(format string, args ...any) *apiError {
	return &apiError{http.StatusBadRequest, "INVALID_ARGUMENT", fmt.Sprintf(format, args...)}
}

// request is a call with its decoded body.
type request struct {
	*http.Request
	body object
	// name is the path below the API's version, and verb is what follows a colon in it.
	name, verb string
}

type handler func(request) (object, *apiError)

// handle serves one call at a time, and logs each.
func (s *server) handle(pattern string, h handler) {
	s.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		log.Println(r.Method, r.URL.Path)
		reply, failure := answer(r, h)
		w.Header().Set("Content-Type", "application/json; charset=UTF-8")
		if failure != nil {
			w.WriteHeader(failure.Code)
			reply = object{"error": failure}
		}
		_ = json.NewEncoder(w).Encode(reply)
	})
}

func answer(r *http.Request, h handler) (object, *apiError) {
	if !strings.HasPrefix(r.Header.Get("Authorization"), "Bearer ") {
		return nil, &apiError{http.StatusUnauthorized, "UNAUTHENTICATED", "The request has no access token."}
	}
	call := request{Request: r, body: object{}}
	if err := json.NewDecoder(r.Body).Decode(&call.body); err != nil && !errors.Is(err, io.EOF) {
		return nil, invalid("The body is not a JSON object: %v", err)
	}
	_, path, _ := strings.Cut(r.URL.Path, "/v1/")
	call.name, call.verb, _ = strings.Cut(path, ":")
	return h(call)
}

func (s *server) get(name string) (object, *apiError) {
	if s.objects[name] == nil {
		return nil, notFound(name)
	}
	return s.objects[name], nil
}

func (s *server) create(name string, fields object) (object, *apiError) {
	if s.objects[name] != nil {
		return nil, &apiError{http.StatusConflict, "ALREADY_EXISTS", name + " already exists."}
	}
	s.objects[name] = object{"name": name}
	for field, value := range fields {
		if field != "name" {
			set(s.objects[name], field, value)
		}
	}
	return s.objects[name], nil
}

// update sets the fields that the mask names, and clears those of them that the request leaves out.
func (s *server) update(name string, fields object, mask string, immutable ...string) (object, *apiError) {
	stored, failure := s.get(name)
	if failure != nil {
		return nil, failure
	}
	paths := strings.Split(mask, ",")
	if mask == "" || slices.ContainsFunc(paths, func(path string) bool { return slices.Contains(immutable, path) }) {
		return nil, invalid("The update mask %q is empty, or names a field that cannot be changed.", mask)
	}
	for _, path := range paths {
		field, _, _ := strings.Cut(path, ".")
		set(stored, field, fields[field])
	}
	return stored, nil
}

// set leaves out a null and a false, as the JSON form of protocol buffers does.
func set(o object, field string, value any) {
	o[field] = value
	if value == nil || value == false {
		delete(o, field)
	}
}

// remove deletes a resource and those below it.
func (s *server) remove(name string) (object, *apiError) {
	if s.objects[name] == nil {
		return nil, notFound(name)
	}
	maps.DeleteFunc(s.objects, func(other string, _ object) bool {
		return other == name || strings.HasPrefix(other, name+"/")
	})
	return object{}, nil
}

// children lists the resources of a collection, such as "projects/p/topics".
func (s *server) children(collection string) (children []object) {
	for _, name := range slices.Sorted(maps.Keys(s.objects)) {
		if id, found := strings.CutPrefix(name, collection+"/"); found && !strings.Contains(id, "/") {
			children = append(children, s.objects[name])
		}
	}
	return children
}

// iamPolicy answers the verbs getIamPolicy and setIamPolicy.
func (s *server) iamPolicy(name string, r request) (object, *apiError) {
	if _, failure := s.get(name); failure != nil {
		return nil, failure
	}
	policy, given := r.body["policy"].(object)
	switch {
	case r.verb == "setIamPolicy" && given:
		s.objects[name+"/iam/policy"] = policy
		return policy, nil
	case r.verb != "getIamPolicy":
		return nil, invalid("The mock does not know this use of %q.", r.verb)
	case s.objects[name+"/iam/policy"] == nil:
		return object{"etag": "ACAB"}, nil
	}
	return s.objects[name+"/iam/policy"], nil
}
