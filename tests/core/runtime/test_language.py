from types import SimpleNamespace

import pytest

from act_core.runtime import language

GERMAN_OF_GERMANY = 0x0407


def test_on_windows_it_is_the_code_of_the_display_language(monkeypatch):
    kernel32 = SimpleNamespace(GetUserDefaultUILanguage=lambda: GERMAN_OF_GERMANY)
    monkeypatch.setattr(language, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr("ctypes.windll", SimpleNamespace(kernel32=kernel32), raising=False)
    monkeypatch.setattr("locale.getlocale", lambda: ("German_Germany", "1252"))
    assert language.system_language() == "de"


@pytest.mark.parametrize(("name", "code"), [("pt_BR", "pt"), (None, "")])
def test_elsewhere_it_is_the_locales(monkeypatch, name, code):
    monkeypatch.setattr(language, "sys", SimpleNamespace(platform="linux"))
    monkeypatch.setattr("locale.getlocale", lambda: (name, "UTF-8"))
    assert language.system_language() == code
