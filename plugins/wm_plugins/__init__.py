"""The plugins that ship with wm. Each uses only the public API, as any other plugin would."""
