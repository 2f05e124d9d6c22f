"""Predictions for `get_context_for_action` and the briefings."""

from __future__ import annotations

from collections.abc import Iterator

import wm

from .co_edits import Partner, described, partners_of

_MAX_PARTNERS = 5


def notes_on(project: wm.Project, path: str) -> Iterator[wm.Note]:
    partners = partners_of(project, path)
    yield from co_edit_notes(path, partners)
    yield _risk_note(project, path, partners)


def co_edit_notes(path: str, partners: list[Partner]) -> Iterator[wm.Note]:
    for partner in [x for x in partners if x.times > 1][:_MAX_PARTNERS]:
        data = described(path, partner)
        # Worth telling unasked only if most changes to the file need it too.
        is_firm = partner.times >= 5 and partner.signs.together > 0.75
        yield wm.Note(
            "co_edit_files",
            f"co-edit {path} {partner.path}",
            f"{partner.path} tends to change with {path}: {data['reason']}.",
            "change history",
            0.35 if is_firm else 0.1 + 0.15 * partner.chance,
            data,
        )


def _risk_note(project: wm.Project, path: str, partners: list[Partner]) -> wm.Note:
    from .graph import is_quick_to_get
    from .risk import fan_in_of, risk_of

    fan_in = fan_in_of(project, path) if is_quick_to_get(project) else None
    risk = risk_of(project, path, partners, fan_in)
    data = risk.described()
    text = f"The risk that {path} needs a fix is {data['risk_level']}: {'; '.join(risk.reasons())}."
    return wm.Note("risk", f"risk {path}", text, "change history", 0.1, data)
