"""The library as a service to many callers, whatever door they come through."""
