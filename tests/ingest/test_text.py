"""Encodings, quotes and very long cells."""

import pytest

from segmentry import SegmentryError, read_table
from segmentry.ingest import text

ROWS = [f"C{n},{n * 3.5},Birch" for n in range(30)]


@pytest.mark.parametrize(
    ("encoding", "name", "places"),
    [
        ("cp1252", "Umsätze", "Bonn Ulm"),
        ("cp1252", "região", "Brasília Goiânia"),
        ("cp1250", "wartość", "Gdańsk Poznań Łódź"),
        ("cp1251", "місто", "Київ Львів Одеса"),
        ("cp1253", "πόλη", "Αθήνα Πάτρα Βόλος"),
        ("cp1254", "şehir", "İstanbul İzmir Muğla"),
        ("cp874", "เมือง", "กรุงเทพ เชียงใหม่"),
        ("cp932", "売上①", "東京 大阪 さいたま"),
        ("gb18030", "城市", "北京 上海 广州"),
        ("cp949", "도시", "서울 부산 대구"),
        ("utf-16", "Größe", "Köln 東京"),
        ("utf-16-be", "Größe", "Köln 東京"),
    ],
)
def test_code_pages_are_read_and_named(read, encoding, name, places):
    cells = places.split() * 20
    table, reading = read([f"id;{name};n", *(f"C{n};{cell};{n}" for n, cell in enumerate(cells))], encoding)
    assert table[name].tolist() == cells
    assert encoding in reading.notes[0]


def test_a_pound_sign_is_no_polish_letter(read):
    table, reading = read(["id,spend", *(f"C{n},£{n * 37}" for n in range(30))], "cp1252")
    assert (table["spend"][2], reading.notations["spend"].unit) == (74, "£")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_comes_late(read, monkeypatch, encoding):
    monkeypatch.setattr(text, "BLOCK_BYTES", 100)
    assert read(["id,spend,firm", *ROWS * 9, "C9,1.5,Müller"], encoding)[0]["firm"].iloc[-1] == "Müller"


@pytest.mark.parametrize(
    "cell", ["x" * 100_000, "a b. " * 20_000, "1" * 100_000, "a,b;c|" * 20_000, 'a"' * 50_000]
)
def test_a_huge_cell(read, cell):
    written = '"{}"'.format(cell.replace('"', '""')) if set(cell) & set(',"') else cell
    table, _ = read(["id,spend,firm", f"C0,1.5,{written}", *ROWS])
    assert (table.shape, table["firm"][0]) == ((31, 3), cell.strip())


@pytest.mark.parametrize(
    ("written", "cell"),
    [
        (r'"Elm \"Big\", Ltd"', 'Elm "Big", Ltd'),
        (r'"a 5\" disk in C:\\"', 'a 5" disk in C:\\'),
        ('"C:\\files\\"', "C:\\files\\"),
        (r'"{""a"": ""\""b\""""}"', r'{"a": "\"b\""}'),
        ('a 5" disk', 'a 5" disk'),
        ('"12 High St\nFlat 3, Leeds, UK"', "12 High St\nFlat 3, Leeds, UK"),
        ('"Elm Ltd\n1, High St, Leeds\nWest, Yorks, UK"', "Elm Ltd\n1, High St, Leeds\nWest, Yorks, UK"),
    ],
)
@pytest.mark.parametrize("above", [3, 300])
def test_quotes_in_a_cell(read, written, cell, above):
    table, _ = read(["id,spend,firm", *(ROWS * 10)[:above], f"C1,1.5,{written}", *ROWS])
    assert (len(table), table["firm"][above]) == (above + 31, cell)


@pytest.mark.parametrize("column", range(3))
@pytest.mark.parametrize("lines", [(10, 20), (10, 11), (10,), (1, 25)])
def test_stray_quotes_never_swallow_rows(read, column, lines):
    rows = [row.split(",") for row in ROWS]
    for line in lines:
        rows[line][column] = '"' + rows[line][column]
    with pytest.raises(SegmentryError, match=f"Line {lines[0] + 2} has a quotation mark"):
        read(["id,spend,firm", *map(",".join, rows)])


@pytest.mark.parametrize(
    "line", ['{"a":' * 5_000 + "1" + "}" * 5_000, '{"a":' + "[" * 5_000 + "]" * 5_000 + "}"]
)
def test_deep_json(tmp_path, line):
    (tmp_path / "t.jsonl").write_text(line)
    with pytest.raises(SegmentryError, match="Line 1 is nested too deeply"):
        read_table(tmp_path / "t.jsonl")


@pytest.mark.parametrize(
    ("above", "below"),
    [(["----+------+-----"], ["(30 rows)"]), ([], ["\x1a"]), ([], ["", "Region,Rows,Share", "North,12,0.4"])],
)
def test_rules_end_marks_and_a_second_table_are_no_rows(read, above, below):
    rows = [f"C{100 + n},{n * 3.5},{n % 7}" for n in range(30)]
    table, reading = read(["id,spend,visits", *above, *rows, *below])
    assert (len(table), len(reading.warnings)) == (30, len(below) > 1)


def test_rows_after_an_empty_line_are_still_rows(read):
    assert len(read(["id,spend,firm", *ROWS, "", "new,pending,Elm", *ROWS[:3]])[0]) == 34
