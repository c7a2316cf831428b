"""What keeps the service running: the server, its lanes of work, logs and metrics."""
