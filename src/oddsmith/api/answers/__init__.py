"""The keys of each answer, for type checkers and for OpenAPI. At run time they are plain dicts."""
