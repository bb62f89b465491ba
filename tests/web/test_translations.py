import pytest

from jawabu.web import translations


@pytest.mark.parametrize("folder", translations.app_folders(), ids=lambda folder: folder.name)
def test_every_text_is_translated_and_compiled(folder):
    assert list(translations.problems(folder)) == []
