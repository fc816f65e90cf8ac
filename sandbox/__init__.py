"""The tools that a helper gets, and the running of a checked command under the kernel."""
