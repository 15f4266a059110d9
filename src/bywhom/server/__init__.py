"""The team server: the HTTP API, the web app, the Slack bot and their background jobs."""
