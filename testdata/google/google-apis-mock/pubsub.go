package main

import "strings"

// addPubSub serves topics and subscriptions: https://cloud.google.com/pubsub/docs/reference/rest
func (s *server) addPubSub() {
	for kind, create := range map[string]handler{"topic": s.createTopic, "subscription": s.createSubscription} {
		collection := "/pubsub/v1/projects/{project}/" + kind + "s"
		s.handle("GET "+collection, func(r request) (object, *apiError) {
			return object{kind + "s": s.children(r.name)}, nil
		})
		s.handle("PUT "+collection+"/{id}", create)
		s.handle("GET "+collection+"/{id}", func(r request) (object, *apiError) {
			if r.verb != "" {
				return s.iamPolicy(r.name, r)
			}
			return s.get(r.name)
		})
		s.handle("POST "+collection+"/{id}", func(r request) (object, *apiError) { return s.iamPolicy(r.name, r) })
		s.handle("PATCH "+collection+"/{id}", func(r request) (object, *apiError) {
			fields, _ := r.body[kind].(object)
			// The reference puts the mask in the body, and the provider puts it in the query.
			mask, inBody := r.body["updateMask"].(string)
			if !inBody {
				mask = r.URL.Query().Get("updateMask")
			}
			return s.update(r.name, fields, mask, "name", "topic", "filter", "enableMessageOrdering")
		})
		s.handle("DELETE "+collection+"/{id}", s.removeFromPubSub)
	}
}

func (s *server) createTopic(r request) (object, *apiError) { return s.create(r.name, r.body) }

func (s *server) createSubscription(r request) (object, *apiError) {
	topic, _ := r.body["topic"].(string)
	if _, failure := s.get(topic); failure != nil {
		return nil, failure
	}
	defaults := object{
		"ackDeadlineSeconds": 10, "messageRetentionDuration": "604800s", "pushConfig": object{},
		"expirationPolicy": object{"ttl": "2678400s"}, "state": "ACTIVE",
	}
	for field, value := range defaults {
		if r.body[field] == nil {
			r.body[field] = value
		}
	}
	return s.create(r.name, r.body)
}

// removeFromPubSub deletes a topic or a subscription. A topic's subscriptions outlive it.
func (s *server) removeFromPubSub(r request) (object, *apiError) {
	for name, subscription := range s.objects {
		if strings.Contains(name, "/subscriptions/") && subscription["topic"] == r.name {
			subscription["topic"] = "_deleted-topic_"
		}
	}
	return s.remove(r.name)
}
