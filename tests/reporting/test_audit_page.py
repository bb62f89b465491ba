"""An audit's page, in Chromium, and its estimates of quality."""

from commands import write_csv

import jawabu

MARKUP = '</script><img src=x id="planted"> [bold]{{ 7*7 }}'


def write_folder(folder, **questions):
    for language, own in questions.items():
        write_csv(folder / language / "test.csv", "question answer", [(text, row) for row, text in enumerate(own)])
    return folder


def test_findings_are_shown_as_text_side_by_side_and_can_be_narrowed(browser, tmp_path):
    folder = write_folder(
        tmp_path / "sums",
        eng=[f"He has 12 cows. {MARKUP}"],
        ara=[f"لديه 13 بقرة. {MARKUP}"],
        swa=[f"An\u0430 ng'ombe 12. {MARKUP}"],
    )
    jawabu.audit(folder, out=tmp_path / "audit.html")
    page, problems = browser.new_page(), []
    page.on("pageerror", problems.append)
    page.on("console", problems.append)
    page.goto((tmp_path / "audit.html").as_uri())
    assert page.get_by_role("status").inner_text() == "Showing 2 of 2"
    page.select_option("select[name=language]", "Arabic")
    source, translation = page.locator(".finding:visible .prompt").all()
    assert source.locator(".line").first.inner_text() == f"He has 12 cows. {MARKUP}"
    assert [side.locator("mark").inner_text() for side in (source, translation)] == ["12", "13"]
    assert source.bounding_box()["y"] == translation.bounding_box()["y"]
    assert (page.locator("#planted").count(), problems) == (0, [])
    page.close()
