"""What one bundled plugin offers to the others, through `project.service`."""
