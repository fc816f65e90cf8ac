"""When runs happen: the spool of events, the queue, retries and the worker."""
