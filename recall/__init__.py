"""Reading only: what a conversation is told of the memory."""
