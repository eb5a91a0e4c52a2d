"""Saved objects for Kibana, which work without the gateway."""
