"""What the plugins for agent clients share."""
