"""Flags, mending, and French as a second source."""

import pytest

from jawabu.web.studio.translating.models import Flag

FRENCH = {"premise": "La pluie est tombée sur les collines toute la nuit.", "hypothesis-1": "La rivière a monté."}


def flag(bench, name, source="eng", code="fon"):
    url = bench.url("flag", code, bench.page(name, code).pk)
    return bench.person("translator", code).save(url, source=source, fault="Which river?")


@pytest.mark.both_databases
def test_mending_a_flagged_source_reopens_it_in_every_language(bench, tmp_path):
    bench.add_language("bci")
    bench.finish("nli/test/1", "nli/test/3")
    bench.finish("nli/test/1", "nli/test/3", code="bci")
    flag(bench, "nli/test/3")
    assert "Which river?" in bench.said(bench.manager.get(bench.url("source")))
    assert len(bench.rows(bench.export(tmp_path / "flagged") / "nli/data/eng/test.tsv")) == 2

    mended = {"hypothesis-1": "The Niger rose."}
    assert bench.mend("nli/test/3", mended, comment="").status_code == 422
    bench.mend("nli/test/3", mended, comment="It is the Niger.")
    for code in ("fon", "bci"):
        page = bench.page("nli/test/3", code)
        assert (page.state, page.texts) == ("returned", bench.fon["nli/test/3"])
        assert bench.page("nli/test/1", code).state == "accepted"
    desk = bench.said(bench.translator.get(bench.url("next", "fon"), follow=True))
    assert "The Niger rose. The river rose." in desk
    assert "Settled It is the Niger." in desk


def test_a_flag_settled_with_no_change_or_a_new_label_reopens_nothing(bench, tmp_path):
    bench.finish("nli/test/3")
    flag(bench, "nli/test/3")
    bench.mend("nli/test/3", **{"gold-0": "entailment"})
    assert (bench.page("nli/test/3").state, Flag.objects.get().settled) == ("accepted", True)
    assert bench.rows(bench.export(tmp_path / "out") / "nli/data/fon/test.tsv")[0]["label"] == "0"


def test_a_translator_with_the_old_source_on_screen_gets_a_conflict(bench):
    seen = bench.page("nli/test/3")
    bench.mend("nli/test/3", {"hypothesis-1": "The Niger rose."})
    stale = bench.translator.save(bench.url("translate", "fon", seen.pk), seen, **bench.typed(bench.fon["nli/test/3"]))
    assert stale.status_code == 409
    assert "The Niger rose." in bench.said(stale)


@pytest.mark.both_databases
def test_an_item_that_is_left_out_is_neither_translated_nor_exported(bench, tmp_path):
    bench.mend("nli/test/1", **{"out-1": "on"})
    bench.mend("nli/test/3", **{"out-0": "on"})
    assert "nli/test/3" in bench.said(bench.manager.get(bench.url("source"), {"show": "left-out"}))
    assert "still in the port" not in bench.said(bench.translator.get(bench.url("next", "fon"), follow=True))
    assert bench.hand_in("nli/test/3").status_code == 422
    bench.finish("nli/test/1")
    assert [row["id"] for row in bench.rows(bench.export(tmp_path / "out") / "nli/data/fon/test.tsv")] == ["1"]
    assert (bench.page("nli/test/1").size, bench.page("nli/test/1").words) == (1, 11)

    bench.mend("nli/test/1")
    bench.mend("nli/test/3")
    assert (bench.page("nli/test/1").state, bench.page("nli/test/3").state) == ("returned", "open")


def test_a_mend_that_makes_a_duplicate_is_caught_and_its_undoing_clears_both(bench):
    before = bench.original("math/test/2").texts
    bench.mend("math/test/2", {"question": bench.original("math/test/1").texts["question"]})
    assert [bench.original(name).state for name in ("math/test/1", "math/test/2")] == ["open", "open"]
    bench.mend("math/test/2", before)
    assert [bench.original(name).state for name in ("math/test/1", "math/test/2")] == ["accepted", "accepted"]


@pytest.mark.both_databases
def test_a_language_is_translated_from_french_and_follows_its_corrections(bench):
    bench.add_language("fra", name="French")
    bench.add_language("ewe", source="fra")
    french, leader = bench.person("translator", "fra"), bench.person("coordinator", "fra")
    bench.hand_in("nli/test/3", FRENCH, code="fra", by=french)
    bench.decide("nli/test/3", code="fra", by=leader)

    desk = bench.person("translator", "ewe").get(bench.url("next", "ewe"), follow=True)
    assert "La rivière a monté. The river rose." in bench.said(desk)
    bench.finish("nli/test/3", code="ewe")
    bench.finish("nli/test/3")
    assert bench.page("nli/test/3", "ewe").words == 14

    flag(bench, "nli/test/3", "fra", "ewe")
    assert "1 Flagged · French" in bench.said(leader.get(bench.project.get_absolute_url()))
    bench.decide(
        "nli/test/3", texts={"hypothesis-1": "Le fleuve a monté."}, code="fra", by=leader, comment="Un fleuve."
    )
    assert [bench.page("nli/test/3", code).state for code in ("ewe", "fon")] == ["returned", "accepted"]
    assert Flag.objects.get().answer == "Un fleuve."
