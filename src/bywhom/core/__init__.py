"""The product's rules. Each package here imports only those that pyproject.toml lists below it."""
