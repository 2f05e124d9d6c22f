"""The canonical roles, and what domain plugins add to them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import wm
from wm import Role

ENTITY_AXES = ("Q", "O", "L", "T", "N", "K")
TYPE, SUBTYPE, SUBJECT = "instancia_de", "subtipo_de", "_subject"

ROLES = (
    Role(TYPE, None, "K", False, "A category that it belongs to.", ("instance_of",)),
    Role(SUBTYPE, "K", "K", False, "A wider category; `type` follows it.", ("subtype_of",)),
    Role("parte_de", "O", "O", False, "The whole that it is part of.", ("part_of",)),
    Role("contiene", "O", "O", False, "One of its parts.", ("contains",)),
    Role("agente", "O", "Q", True, "Who does it.", ("agent", "who")),
    Role("paciente", "O", "Q", True, "To whom it is done.", ("patient",)),
    Role("tema", "O", "O", True, "The thing that it is about.", ("theme", "what")),
    Role("beneficiario", "O", "Q", True, "For whom it is done.", ("beneficiary",)),
    Role("experimentador", "O", "Q", True, "Who feels or perceives it.", ("experiencer",)),
    Role("instrumento", "O", "O", True, "What it is done with.", ("instrument",)),
    Role("comprador", "O", "Q", True, "Who buys.", ("buyer",)),
    Role("cliente", "O", "Q", True, "Who is served.", ("client", "customer")),
    Role("lugar_de", "O", "L", True, "Where it happens.", ("location", "where")),
    Role("origen", "O", "L", True, "Where it comes from.", ("origin",)),
    Role("destino", "O", "L", True, "Where it is headed.", ("destination",)),
    Role("lugar_destino", "O", "L", True, "Where it ends up.", ("final_location",)),
    Role("momento", "O", "T", True, "When it happens.", ("moment", "when")),
    Role("inicio", "O", "T", True, "When it starts.", ("start",)),
    Role("fin", "O", "T", True, "When it ends.", ("end",)),
    Role("monto", "O", "N", True, "An amount of money.", ("amount",)),
    Role("cantidad", "O", "N", True, "How many, or how much of something.", ("quantity",)),
    Role("por_cuanto", "O", "N", True, "What it costs.", ("price", "how_much")),
    Role("unidad", "O", "K", True, "The unit that it is reckoned in.", ("unit",)),
    Role("estatus_factual", "O", "K", True, "Such as real or planned.", ("factual_status",)),
    Role("modalidad", "O", "K", True, "Such as required or possible.", ("modality",)),
    Role("polaridad", "O", "K", True, "Affirmed or denied.", ("polarity",)),
    Role("calificacion", "O", "K", True, "How it is judged.", ("assessment",)),
    Role("causado_por", "O", "O", False, "What brought it about.", ("caused_by",)),
    Role("motivado_por", "O", "O", False, "What moved someone to it.", ("motivated_by",)),
    Role("con_finalidad", "O", "O", False, "What it aims at.", ("purpose",)),
    Role("justificado_por", "O", "O", False, "The rule that allows it.", ("justified_by",)),
    Role("precede", "O", "O", False, "What comes after it.", ("precedes",)),
    Role("sigue_a", "O", "O", False, "What comes before it.", ("follows",)),
    Role("cumple", "O", "O", False, "The duty that it meets.", ("fulfils", "fulfills")),
    Role("cancela", "O", "O", False, "What it calls off.", ("cancels",)),
    Role("rectifica", "O", "O", False, "What it puts right.", ("rectifies",)),
    Role("contrasta_con", "O", "O", False, "What it stands against.", ("contrasts_with",)),
    Role("nombre", "Q", "K", True, "Someone's name.", ("proper_name",)),
    Role("identificador", "Q", "K", True, "Someone's number or code.", ("personal_id",)),
)


class Vocabulary:
    """The roles and verbs that hold in one universe. A later declaration wins."""

    def __init__(self, models: Iterable[wm.DomainModel] = ()) -> None:
        self.roles: dict[str, Role] = {}
        self.aliases: dict[str, str] = {}
        self.verbs: dict[str, wm.Verb] = {}
        for model in (wm.DomainModel("", ROLES), *models):
            self.verbs |= {verb.name: verb for verb in model.verbs}
            for role in model.roles:
                self.roles[role.name] = role
                self.aliases.pop(role.name, None)
                self.aliases |= dict.fromkeys(role.aliases, role.name)

    def role(self, name: str) -> Role:
        return self.roles.get(name) or Role(name, None, None)


class Domains:
    """What the enabled plugins declare."""

    def __init__(self, models: Sequence[wm.DomainModel] = ()) -> None:
        self.models = models
        self.examples = {x.name: x for model in models for x in model.examples}
        self._shared = [model for model in models if model.everywhere]
        self._general = Vocabulary(self._shared)
        self._by_example = {x.name: self.own(model) for model in models for x in model.examples}

    def vocabulary(self, example: str | None = None) -> Vocabulary:
        return self._by_example.get(example or "", self._general)

    def own(self, model: wm.DomainModel) -> Vocabulary:
        return Vocabulary([*self._shared, model])

    def example(self, name: str) -> wm.Example:
        if name not in self.examples:
            there = ", ".join(self.examples) or "none; see `wm plugins list`"
            raise wm.WmError(f"There is no example {name!r}. Examples: {there}.")
        return self.examples[name]
