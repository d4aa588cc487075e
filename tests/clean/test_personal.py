import numpy as np
import pandas as pd
import pytest
import yaml
from support import QUICK, customers, prepared

from segmentry import segment
from segmentry.cli.starter import write_starter
from segmentry.export.sql import model_sql

ROWS = 240
SURNAMES = [f"{start}{end}" for start in ("Brak", "Quil", "Vorn", "Zelm", "Thrap") for end in "aeiou"]


def table(seed=0):
    return customers(seed=seed).assign(customer_id=[f"CU{10_000 + row}" for row in range(ROWS)])


def repeated(values):
    return np.resize(np.array(values, object), ROWS)


def written(pattern, count=8, seed=0):
    random = np.random.default_rng(seed)
    return ["".join(str(random.integers(10)) if c == "#" else c for c in pattern) for _ in range(count)]


PERSONAL = {
    "guarantor2": ["ann@example.org", "bo@example.org", *[None] * (ROWS - 2)],
    "upline": [*written("CU100##", 3), None, None],
    "outside": [*written("CU777##", 3), "none"],
    "a": written("9##-##-####"),
    "b": written("###.###.###-##"),
    "c": written("DE## #### #### #### #### ##"),
    "d": written("4### #### #### ####"),
    "e": written("192.0.2.1##"),
    "f": written("+44 7700 900###"),
    "g": [int(number) for number in written("8##########")],
    "DNI": [int(number) for number in written("3#######")],
    "h": written("## Quillon Street"),
    "i": written("Vornweg ##"),
    "j": ["John Brake", "Mary Quilo", "Zelma Smith"],
    "k": ["王伟", "李娜", "张敏"],
    "CONTACTLASTNAME": SURNAMES[:2],
    "store_manager": SURNAMES[:5],
}


@pytest.mark.parametrize("name", PERSONAL)
def test_personal_columns_are_left_out_and_never_quoted(name):
    cleaning = prepared(table().assign(**{name: repeated(PERSONAL[name])}))[1]
    assert (cleaning.columns[name].role, cleaning.columns[name].personal) == ("ignored", True)
    stored = cleaning.model_dump_json(context=[])
    assert not any(str(value) in stored for value in PERSONAL[name] if value not in (None, "none"))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("age", range(18, 70)),  # all among the ids
        ("mobile_data_bytes", range(10**8, 9 * 10**8, 13_579_111)),
        ("salary", range(10**8, 9 * 10**8, 10**7)),
        ("has_email", ["Yes", "No"]),
        ("referrer", ["Google", "Friend", "Direct"]),
        ("Customer", ["New", "Returning"]),
        ("address_type", ["Flat", "House", "Barge"]),
        ("cabin", ["1st class", "2nd class", "3rd class"]),
        ("office", ["Charlotte", "Austin", "Jackson", "Dallas"]),
        ("Stadt", SURNAMES),
        ("product_name", SURNAMES),
        ("income", ["10000-20000", "20000-40000", "40000-80000"]),
    ],
)
def test_look_alikes_stay_features(name, values):
    column = prepared(customers().assign(**{name: repeated(list(values))}))[1].columns[name]
    assert (column.role, column.personal, column.levels_hidden) == ("feature", False, False)


def test_small_numbers_are_identifiers_only_if_the_name_says_so():
    frame = customers().assign(referred_by=repeated([3, 17, 120]), score=repeated([3, 17, 120, 4]))
    columns = prepared(frame)[1].columns
    assert (columns["referred_by"].personal, columns["score"].personal) == (True, False)


@pytest.mark.parametrize("setting", ["features", "describe"])
def test_the_flag_survives_settings_and_inheritance(setting):
    frame, settings = (
        table().assign(surname=repeated(SURNAMES[:3])),
        {"columns": {setting: ["surname", "spend"]}},
    )
    first = segment(frame, QUICK | settings)
    later = segment(frame, QUICK | settings, previous=first.model)
    for column in (first.model.columns["surname"], later.model.columns["surname"]):
        assert column.personal and column.used
    assert later.summary["tracking"]["decision"] == "keep"


@pytest.mark.parametrize(("name", "levels"), [("who", 12), ("who", 25), ("nominee name", 4)])
def test_unknown_levels_are_hidden_until_listed(name, levels, tmp_path):
    frame = table().assign(**{name: repeated(SURNAMES[:levels])})
    hidden = prepared(frame)[1].columns[name]
    assert (hidden.role, hidden.levels_hidden) == ("describe", True)
    assert not prepared(frame, {"columns": {"describe": [name]}})[1].columns[name].levels_hidden

    frame.to_csv(tmp_path / "shop.csv", index=False)
    write_starter(tmp_path / "shop.csv", tmp_path / "shop.yaml", [])
    settings = yaml.safe_load((tmp_path / "shop.yaml").read_bytes())["studies"]["shop"]["columns"]
    assert prepared(frame, {"columns": settings})[1].columns[name].levels_hidden


def test_a_model_and_its_sql_hold_no_planted_value():
    frame = table().assign(
        who=repeated(SURNAMES), **{name: repeated(cells) for name, cells in PERSONAL.items()}
    )
    frame.loc[0, "city"] = "stray@example.org"
    model = segment(frame, QUICK).model
    stored = (model.model_dump_json() + model_sql(model)).casefold()
    planted = {*SURNAMES, "stray@example.org", *(str(v) for cells in PERSONAL.values() for v in cells)}
    assert [value for value in planted - {"None", "none"} if value.casefold() in stored] == []
    assert "city" in model.recipe.features


def as_if_guessed(frame, features):
    """A model that uses these features though nobody asked for them, as an earlier release's might."""
    model = segment(frame, QUICK | {"columns": {"features": features}}).model
    columns = {name: column.replace(personal=False) for name, column in model.columns.items()}
    return model.replace(columns=columns, shaping=segment(frame, QUICK).model.shaping)


def test_a_model_built_on_a_personal_column_is_refitted():
    frame = table().assign(surname=np.array(SURNAMES)[np.arange(ROWS) % 3])
    old = as_if_guessed(frame, ["surname", "spend", "visits"])
    later = segment(frame, QUICK | {"track": {"refit": "never"}}, previous=old)
    assert later.summary["tracking"]["decision"] == "refit"
    assert "personal data (surname)" in later.summary["tracking"]["reason"]
    assert "brak" not in (later.model.model_dump_json() + str(later.summary)).casefold()
    assert segment(frame, QUICK, previous=later.model).summary["tracking"]["decision"] == "keep"


def test_an_inherited_feature_with_unknown_levels_is_kept_but_hidden():
    frame = table().assign(who=repeated(SURNAMES))
    later = segment(frame, QUICK, previous=as_if_guessed(frame, ["who", "spend", "visits"]))
    assert later.summary["tracking"]["decision"] == "keep"
    assert (later.model.columns["who"].role, later.model.columns["who"].levels_hidden) == ("feature", True)


def test_a_referrer_is_found_in_a_sample_of_a_large_table(monkeypatch):
    monkeypatch.setattr("segmentry.clean.sample.SAMPLE_ROWS", 300)
    random = np.random.default_rng(0)
    ids = ["".join(random.choice(list("abcdefgh"), 9)) for _ in range(1_500)]
    frame = pd.DataFrame({"id": ids, "spend": random.random(1_500), "via2": np.resize(ids[:100], 1_500)})
    assert prepared(frame)[1].columns["via2"].personal
