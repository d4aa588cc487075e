"""The chain unrolled for one drop: a task per step, part and method, each wired to those that it needs."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from segmentry.config.study import Study
from segmentry.steps.chain import CHAIN, Step


@dataclass(frozen=True, eq=False)
class Task:
    name: str  # of its step
    place: int  # among the parts or the methods
    count: int  # of those
    # Who makes each input: one task, or one per part or method. The other inputs come from outside the chain.
    makers: Mapping[str, "Task | list[Task]"]

    @property
    def step(self) -> Step:
        return CHAIN[self.name]

    def own(self, value: Any) -> Any:
        """Its share of an outside input or fact. A list has an entry per part or method."""
        return value[self.place] if isinstance(value, list) and self.step.each else value

    def given(self, study: Study, facts: Mapping[str, Any]) -> dict[str, Any]:
        facts = {**facts, "part": self.place, "method": study.methods, "of_ledger": bool(facts.get("exports"))}
        return {name: self.own(facts[name]) for name in self.step.given}


def unroll(
    study: Study, parts: int, outside: Collection[str], until: str | None = None, ledger: bool = False
) -> list[Task]:
    """`outside` names the inputs from outside the chain that this drop has.

    `until` is a step that lists the drops. A `ledger` is known to become one table, whatever its parts.
    """
    tasks: list[Task] = []
    made: dict[str, list[Task]] = {}
    for name, step in CHAIN.items():
        if (step.only_with and step.only_with not in outside) or (step.lists_drops and name != until):
            continue
        count = {"part": parts, "method": len(study.methods), None: 1}[step.each]
        own = [
            Task(name, place, count, {n: _wired(made[n], step, place) for n in step.takes if n in made})
            for place in range(count)
        ]
        tasks += own
        made |= dict.fromkeys(step.outputs, own)
        parts = 1 if ledger and name == "prepare" else parts
        if name == until:
            break
    return tasks


def _wired(makers: list[Task], step: Step, place: int) -> Task | list[Task]:
    each = makers[0].step.each
    return makers[0] if each is None else makers[place] if each == step.each else makers
