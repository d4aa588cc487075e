"""Calling a step's function with the settings that the chain allows it, and no others."""

from collections.abc import Iterable, Mapping
from inspect import signature
from typing import Any, TypeVar

from segmentry.config.section import Section
from segmentry.config.study import Study
from segmentry.steps.chain import Step

AnySection = TypeVar("AnySection", bound=Section)


def settings_of(step: Step, study: Study) -> dict[str, Any]:
    """Those of the step's settings that differ from the defaults, as JSON values."""
    study, tree = study.model_copy(update={"prepare": study.prepare.without_folders()}), _tree(step.settings)
    found = study.model_dump(mode="json", include=tree, exclude_defaults=True)
    # The range of k has other defaults for a ledger, so there even the usual ones say something.
    found["sweep"] = found.get("sweep", {}) | {
        name: getattr(study.sweep, name)
        for name in sorted({"k_min", "k_max"} & study.sweep.model_fields_set)
        if {"sweep", f"sweep.{name}"} & set(step.settings)
    }
    return {name: value for name, value in found.items() if value != {}}


def call(step: Step, arguments: Mapping[str, Any], study: Study, threads: int) -> dict[str, Any]:
    """What the step makes, by name."""
    function = step.load()
    arguments = dict(arguments)
    if prepared := arguments.pop("prepared", None):
        from segmentry.prepare.defaults import with_defaults  # here, since the planner imports this module

        study = with_defaults(study, prepared)
    optional = {"study": _narrowed(study, _tree(step.settings)), "threads": threads, "prepared": prepared}
    wanted = {name: value for name, value in optional.items() if name in signature(function).parameters}
    made = function(**arguments, **wanted)
    return dict(zip(step.makes, [made] if len(step.makes) == 1 else made or (), strict=True))


def _tree(names: Iterable[str]) -> dict[str, Any]:
    tree: dict[str, Any] = {}
    for section, _, setting in (name.partition(".") for name in names):
        tree[section] = {**tree.get(section, {}), setting: True} if setting else True
    return tree


def _narrowed(section: AnySection, tree: Mapping[str, Any]) -> AnySection:
    """A setting outside the step's key must fail when read, or changing it would rerun nothing."""
    kept = {
        name: value if tree[name] is True else _narrowed(value, tree[name])
        for name, value in section
        if name in tree
    }
    narrowed = section.model_copy()
    vars(narrowed).clear()
    vars(narrowed).update(kept)
    return narrowed
