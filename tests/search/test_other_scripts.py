"""Search in other languages than English."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hitherto import recall, remember
from hitherto.api.import_ import import_history
from hitherto.english import terms
from hitherto.search import stems
from tests.support.imports import ALLOWED, modules_loaded_by


def apart(text):
    return unicodedata.normalize("NFD", text)


NOTES = {
    "Касса печатает длинные чеки": ["кассу", "КАССОЙ", "чек", "чеков", "печатать", "длинными"],
    "Отчёт лежит в архиве": ["отчет", "отчетов"],
    "Счет выставляет бухгалтер": ["счёт", "счёта"],
    apart("Новый дизайн корзины"): ["дизайна", "новый"],
    "Знижки діють щодня": ["знижка", "знижкою"],
    "Ο εκτυπωτής τυπώνει αποδείξεις": ["ΕΚΤΥΠΩΤΗΣ", "εκτυπωτή", "απόδειξη"],
    "الطابعة تطبع الإيصالات": ["طابعة", "ايصالات", "بالطابعة"],
    "שָׁלוֹם לכולם": ["שלום"],
    "ग्राहकों की सूची": ["ग्राहक"],
    apart("영수증을 다시 출력한다"): ["영수증", apart("영수증")],
    "결제가 실패했다": [apart("결제")],
    apart("データベースを移行する"): ["データベース", "ﾃﾞｰﾀﾍﾞｰｽ"],
    "ＡＰＩの鍵": ["api"],
    "Die Rechnungen werden nachts gedruckt": ["Rechnung"],
    "Der Drucker steht in der Straße bei Müller": ["Druckers", "strasse", "Mueller", "Muller"],
    "Ask Schroeder first": ["Schröder"],
    "Faktury są wysyłane w nocy": ["faktura", "fakturę", "wysylane"],
    "Las impresoras de la tienda fallan": ["impresora", "fallar"],
    apart("Les journaux sont archivés"): ["journal", "archiver"],
    "Kuitit tulostetaan yöllä": ["kuitin"],
    "İstanbul şubesindeki siparişler": ["istanbul", "sipariş", "siparişleri"],
}


@pytest.mark.parametrize("as_memories", [True, False])
def test_a_word_is_found_in_its_other_forms_and_spellings(machine, shop, as_memories):
    for text in NOTES:
        remember(text) if as_memories else machine.session(shop).user(text)
    import_history()
    found = {
        (query, text): [hit.text for hit in recall(query)]
        for text, queries in NOTES.items()
        for query in queries
    }
    assert {key: hits for key, hits in found.items() if hits != [key[1]]} == {}
    assert [q for q in ("кастрюля", "чекбоксами", "Rechner", "printing") if recall(q)] == []


def test_the_form_that_was_asked_for_comes_first(shop):
    for text in ("Проверь кассу утром", "Новая касса утром"):
        remember(text)
    assert recall("кассу")[0].text == "Проверь кассу утром"


def test_the_excerpt_shows_the_other_form(shop):
    remember(apart("Это новый вводный абзац. " * 90 + "Отчёты лежат в архиве."))
    assert "Отчёты лежат" in recall("отчетами")[0].text


def test_a_hint_finds_other_forms_without_a_library(installed, shop):
    said = "Касса обрезает длинные чеки, потому что буфер принтера переполняется."
    installed.session(shop).user("Разберись с печатью").reply(said)
    import_history()
    prompt = "переполнялся буфер у принтеров кассы с длинным чеком?"
    loaded = modules_loaded_by(installed, "UserPromptSubmit", shop, said, prompt=prompt)
    assert loaded <= ALLOWED | {"unicodedata"}


@pytest.mark.parametrize("text", ["Meet at the café — it’s near", "cp de en fr /tmp in the end"])
def test_english_gets_no_stems_and_so_costs_a_prompt_nothing(machine, shop, text):
    remember(text)
    assert machine.sql("SELECT focus FROM search WHERE instr(focus, ?)", terms.STEM) == []


@given(st.text('аеёйßİıςά한\u0301\u0640ﬁＡ＂"é ', min_size=1) | st.text())
def test_composed_and_decomposed_text_have_the_same_words(text):
    words = terms.all_words(text)
    assert words == terms.all_words(apart(text))
    assert not any('"' in word for word in words)


def test_what_the_release_stored_is_found_too(machine, shop, release):
    machine.session(shop).user(apart("영수증을 다시 출력한다"))
    release("import")
    release("remember", "Касса печатает длинные чеки")
    assert recall("кассу") and recall("영수증")


def test_a_words_stems_come_in_one_order_in_every_process():
    for word in ("квитанції", "друкує", "печатает", "длинные"):
        found = stems.of(word, has_letters=True)
        assert len(found) == 2 and len(found[0]) < len(found[1])
