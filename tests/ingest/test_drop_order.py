import random
import subprocess
import sys
from datetime import date, timedelta

import pytest

from segmentry import SegmentryError
from segmentry.ingest.drop_order import in_order, released_order
from segmentry.ingest.name_dates import is_dated

MONTHS = {
    "de": "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
    "fr": "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "pt": "jan fev mar abr mai jun jul ago set out nov dez",
    "tr": "Ocak Şubat Mart Nisan Mayıs Haziran Temmuz Ağustos Eylül Ekim Kasım Aralık",
    "zh": "一月 二月 三月 四月 五月 六月 七月 八月 九月 十月 十一月 十二月",
}
PLAIN_DAYS = ["%Y-%m-%d", "%Y%m%d", "%Y-%m-%d_0930", "%d%b%Y", "%b_%d_%Y", "%Y年%-m月%-d日", "%d_de_{pt}_de_%Y"]
DAYS = ["%d-%m-%Y", "%m-%d-%Y", "%-d.%-m.%Y", "%d%m%Y", "%d_%m_%Y_09_30", "%d-%m-%y", "%m-%d-%y", "%d-%b-%y"]
UNUSUAL_DAYS = ["%y-%m-%d", "%y%m%d", "%d%m%y", "%y-%b-%d"]
WEEKS = ["%G-W%V", "%GW%V", "KW%V_%G", "week_%-V_%G", "semana_%V_%G", "%V_%G", "%G_%V", "W%V-%g", "%G年第%-V周"]
WHOLE_MONTHS = ["%Y-%m", "%Y%m", "%m-%Y", "%m%Y", "%YM%m", "%B%Y", "%Y_%b", "%Y年%m月", "%Y{zh}"]
WHOLE_MONTHS += ["{de}_%Y", "{fr}_%Y", "{pt}_%Y", "%Y_{tr}", "%b-%y", "{de}%y"]
QUARTERS = ["%YQ{q}", "Q{q}_%Y", "Q{q}-%y", "{q}Q%y", "FY%y_Q{q}", "T{q}_%Y", "%Y年第{q}季度"]
AROUND = ["{}", "customers_{}", "{}_final", "data_mart_{}", "crm_v2.1_{}", "store7_export_{}", "set_{}_out"]


def written(day, pattern):
    names = {language: months.split()[day.month - 1] for language, months in MONTHS.items()}
    return day.strftime(pattern).format(q=(day.month + 2) // 3, **names)


def run_of_dates(rng, unit, regular):
    count = rng.randint(2, 16)
    places = range(count) if regular else sorted(rng.sample(range(2 * count), count))
    start = date(2021, 1, 1) + timedelta(rng.randrange(1800))
    if unit in ("day", "week"):
        return [start + timedelta(place * (7 if unit == "week" else 1)) for place in places]
    months = (start.month + place * (3 if unit == "quarter" else 1) for place in places)
    return [date(start.year + month // 12, month % 12 + 1, min(start.day, 28)) for month in months]


def cases(patterns, units, regular):
    for pattern in patterns:
        rng = random.Random(pattern)
        for _ in range(12):
            around, days = (
                rng.choice(AROUND),
                run_of_dates(rng, rng.choice(units), regular or rng.random() < 0.5),
            )
            names = [around.format(written(day, pattern)) for day in days]
            yield names, rng.sample(names, len(names))


@pytest.mark.parametrize(
    ("patterns", "units"),
    [
        (PLAIN_DAYS, ["day", "week", "month"]),
        (WEEKS, ["week"]),
        (WHOLE_MONTHS[:-2], ["month"]),
        (QUARTERS, ["quarter"]),
    ],
)
def test_unambiguous_dates_come_back_in_order(patterns, units):
    for names, shuffled in cases(patterns, units, regular=False):
        assert in_order(shuffled) == names


@pytest.mark.parametrize(
    ("patterns", "units", "regular", "least_ordered"),
    [
        (DAYS, ["day", "week", "month"], False, 0.85),
        ([*WHOLE_MONTHS[-2:], "%m-%y", "%m%y"], ["month"], False, 1),
        (UNUSUAL_DAYS, ["day", "week", "month"], False, 0.3),
    ],
)
def test_other_dates_come_back_in_order_or_are_refused(patterns, units, regular, least_ordered):
    ordered = []
    for names, shuffled in cases(patterns, units, regular):
        try:
            assert in_order(shuffled) == names
            ordered.append(True)
        except SegmentryError:
            ordered.append(False)
    assert sum(ordered) / len(ordered) >= least_ordered


def test_drops_that_arrive_in_any_order_take_their_places():
    for names, shuffled in cases(["%Y-%m", "{de}_%Y", "28.%m.%y"], ["month"], regular=True):
        published = []
        for name in shuffled:
            try:
                published = in_order([name], published)
            except SegmentryError:
                assert "28." in name
                break
            assert published == [other for other in names if other in published]


@pytest.mark.parametrize(
    "names",
    [
        "drop_2 drop_9 drop_10",
        "z_2023-12 a_2024-01-15 m_20240201",
        "01-12-24 01-01-25",
        "28-12-2023 03-01-2024 02-02-2024",
        "12-28-2023 01-31-2024 02-02-2024",
        "12-01-2023 01-01-2024 02-01-2024",
        "01-12-99 01-01-00",
        "store_12_15_12_24 store_12_15_01_25",
        "Dec_2023 January_2024 feb-24 2024_Mar",
        "Q4_2023 2024Q1 Q2_2024",
        "H2_2024 H1_2025",
        "jan feb apr",
        "kunden_april kunden_mai kunden_juni",
        "week_2 week_9 week_10",
        "marketing marketing_2",
        "customers customers_2024-01",
        "export_1999 export_2000 export_2100",
        "export_100131 export_100201",
        "set_9 set_10 set_40",
        "data_out data_set_b extract_mart final",
        "v1_10 v1_11 v2_01",
        "2024-01 2024-01_1 2024-02",
        "jan_2024_1 feb_2024_1",
    ],
)
def test_order(names):
    assert in_order(names.split()[::-1]) == names.split()
    assert released_order(names.split()[::-1]) == names.split()


@pytest.mark.parametrize(
    "names", ["01-02-2024 02-01-2024", "24-12-01 25-01-01", "nov dec jan", "week_52 week_1", "dec_2024 jan"]
)
def test_an_ambiguous_order_is_refused(names):
    with pytest.raises(SegmentryError, match="year first") as refusal:
        in_order(names.split())
    assert sum(f"'{name}'" in str(refusal.value) for name in names.split()) == 2
    assert sorted(released_order(names.split())) == sorted(names.split())


@pytest.mark.parametrize(
    ("present", "published", "order"),
    [
        ("01-02-25", "01-01-25 01-12-24", "01-01-25 01-12-24 01-02-25"),
        ("2024-02", "2024-01 2024-03", "2024-01 2024-02 2024-03"),
        ("03-01-2024", "02-01-2024 01-02-2024", "02-01-2024 03-01-2024 01-02-2024"),
        ("25-01-01", "24-11-01 24-12-01", None),
        ("250131", "241031 241130", "241031 241130 250131"),
        ("alpha", "zulu", "zulu alpha"),
        ("export_8 export_9", "export_9", "export_8 export_9"),
        ("a z", "z a", "z a"),
        ("nov dec jan", "nov dec", "nov dec jan"),
        ("jan feb mar", "feb mar", "jan feb mar"),
        ("week_1", "week_51 week_52", "week_51 week_52 week_1"),
        ("", "", ""),
    ],
)
def test_the_published_order_stands(present, published, order):
    if order is None:
        with pytest.raises(SegmentryError):
            in_order(present.split(), published.split())
    else:
        assert in_order(present.split(), published.split()) == order.split()


def test_which_names_are_dated():
    dated = [
        "2025-03",
        "01-12-24",
        "Mai_2025",
        "may",
        "kunden_oktober",
        "KW07",
        "2025Q1",
        "month_2025-01",
        "3月",
    ]
    undated = [
        "customers",
        "export_9",
        "sales_2025",
        "data_mart",
        "out",
        "marketing",
        "crm_v2_1",
        "id_123456",
        "store_0421",
    ]
    assert [name for name in dated + undated if is_dated(name)] == dated


def test_the_planner_loads_no_heavy_library(tmp_path):
    (tmp_path / "Mai 2025.csv").touch()
    code = (
        "import sys, pathlib; from segmentry.ingest.drops import find_drops;"
        "from segmentry.ingest.drop_order import in_order;"
        "in_order([drop.name for drop in find_drops(pathlib.Path(sys.argv[1])).drops]);"
        "print(sorted({'pandas', 'numpy', 'pyarrow', 'deltalake'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path], text=True) == "[]\n"
