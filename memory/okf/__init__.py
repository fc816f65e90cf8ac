"""OKF entries, in a vault or among a project's memories."""
