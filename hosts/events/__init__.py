"""What the hook does at each of a host's events. The host waits, so each is imported only when it is needed."""
