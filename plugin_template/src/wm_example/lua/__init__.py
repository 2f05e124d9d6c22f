"""Lua. Stored outlines are renewed whenever a file in this folder changes."""
