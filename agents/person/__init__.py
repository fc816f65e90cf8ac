"""What the person does by their own command, which is the approval."""
