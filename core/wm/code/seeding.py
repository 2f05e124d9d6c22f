"""What seeding reports."""

from __future__ import annotations

from typing import Any, NamedTuple

_SKIPPED_SHOWN = 20


class Seeded(NamedTuple):
    """The field names are those of world-model-mcp's `seed_project`."""

    files_scanned: int
    files_seeded: int
    """Those that had to be parsed this time."""
    entities_created: int
    relationships_created: int
    duration_seconds: float
    files: int
    """In the index now."""
    symbols: int
    skipped: dict[str, str]

    def as_json(self) -> dict[str, Any]:
        shown = dict(list(self.skipped.items())[:_SKIPPED_SHOWN])
        return {**self._asdict(), "skipped_files": len(self.skipped), "skipped": shown}

    def __str__(self) -> str:
        lines = [
            f"Indexed {self.files:,} files with {self.symbols:,} symbols "
            f"({self.files_seeded:,} parsed now) in {self.duration_seconds:.2f} s.",
            *(f"Skipped {path}: {why}." for path, why in self.as_json()["skipped"].items()),
        ]
        if len(self.skipped) > _SKIPPED_SHOWN:
            lines.append(f"`wm status` lists all {len(self.skipped)} skipped files.")
        return "\n".join(lines)
