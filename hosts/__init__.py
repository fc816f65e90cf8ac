"""The doors to the hosts: the hook, the commands in a conversation, and the installers."""
