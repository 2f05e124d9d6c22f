"""The hook surface: agent events in, answers out."""
