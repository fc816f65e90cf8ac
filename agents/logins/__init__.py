"""A host's own login as the helpers' model, so that no second key is needed."""
