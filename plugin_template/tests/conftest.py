pytest_plugins = ["wm.testing"]
