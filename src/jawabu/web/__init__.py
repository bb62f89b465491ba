"""The pages and the HTTP API. One Django app per job."""
