import re
import subprocess
import sys

import pytest

from segmentry.common import vocabulary as names
from segmentry.common.vocabulary.answers import ladders
from segmentry.common.vocabulary.languages import languages, terms

# What every language must cover.
NAMES = "key person_name address phone personal_number protected outcome code date birth duration money place"
NAMES += " product segment_label survey_weight survey_tool calendar future"


def test_every_language_covers_the_topics_and_has_no_others():
    english = languages()[0]
    assert len(languages()) >= 12
    for language in languages():
        assert set(NAMES.split()) <= set(language["names"]) <= {*english["names"], "link"}
        assert (
            {"total", "yes", "no", "no_answer"} <= set(language["cells"]) <= {*english["cells"], "family_names"}
        )


def test_no_term_is_empty_and_no_wording_has_two_steps():
    for topic in [*languages()[0]["names"], *languages()[0]["cells"]]:
        assert all(re.search(r"[\w#%]", term) for term in terms(topic)), topic
    for ladder in ladders():
        for place, step in enumerate(ladder.steps):
            assert all(ladder.places[names.plain(wording)] == place for wording in step.wordings), step


@pytest.mark.parametrize(
    ("topic", "caught", "spared"),
    [
        (
            names.KEY,
            "CUSTOMERID Kundennummer id_cliente CODE_BOUTIQUE klantnr MÜŞTERİ_NO 客户编号 顧客ID",
            "paid valid idade casino num_orders NumStorePurchases nombre_de_commandes keyboard",
        ),
        (
            names.PERSON_NAME,
            "CONTACTLASTNAME Nachname prénom PRENOM NOMBRECLIENTE Soyadı 氏名",
            "product_name filename nominal nombre_de_visites ad_clicks",
        ),
        (names.ADDRESS, "addressline1 Lieferanschrift Straße STRASSE endereço 住所", "dress true"),
        (
            names.PROTECTED,
            "Płeć PLEC EstadoCivil Jenis_Kelamin 性别",
            "Sussex Essex trace dinner suku_bunga",
        ),
        (names.DATE, "orderdate Geburtsdatum data_nascita Tanggal 注文日", "data_usage candidate update_count"),
        (names.MONEY, "MNT_ACHAT MntWines Umsätze", "mountain"),
        (names.SEGMENT_LABEL, "RFM_Segment Kundensegment クラスター", "segments_flown tipo_persona"),
    ],
)
def test_names_and_their_look_alikes(topic, caught, spared):
    assert [name for name in f"{caught} {spared}".split() if names.named(name, topic)] == caught.split()


def test_months_and_totals():
    months = names.month_names()
    assert [months[names.plain(name)] for name in ("Janvier", "MÄRZ", "Ağustos", "12月")] == [1, 3, 8, 12]
    assert all(names.is_term(label, names.TOTAL) for label in ("Grand Total:", "SOMME", "合計", "Ogółem"))
    assert not names.is_term("Total Energies", names.TOTAL)


def test_it_loads_without_pandas():
    code = "import sys, segmentry.common.vocabulary as v; v.is_key_name('x'); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
