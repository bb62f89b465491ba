"""Request types, the models that serve them, and the cache."""
