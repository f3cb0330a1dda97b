package protocol

import "github.com/tfroundtrip/tfroundtrip/internal/base/wire"

// Imported decodes the reply to a call of ImportResourceState.
func (s *Schemas) Imported(e Exchange) (objects []Object, err error) {
	const importedResources, typeName = 1, 1
	if err := e.Error(e.Reply); err != nil {
		return nil, err
	}
	for imported := range wire.Repeated(e.Reply, importedResources) {
		codec := s.codec(string(wire.Bytes(imported, typeName)))
		objects = append(objects, codec.object(imported, objectFields{value: 2, private: 3, identity: 4}))
		if codec.err != nil {
			return nil, codec.err
		}
	}
	return objects, nil
}

// Refreshed decodes a call of ReadResource: the object that was sent, and the one that came back.
func (s *Schemas) Refreshed(e Exchange) (before, after Object, err error) {
	codec := s.codec(e.TypeName())
	before = codec.object(e.Body, objectFields{value: 2, private: 3, identity: 6})
	if err := e.Error(e.Reply); err != nil {
		return before, Object{}, err
	}
	return before, codec.object(e.Reply, objectFields{value: 1, private: 3, identity: 5}), codec.err
}
