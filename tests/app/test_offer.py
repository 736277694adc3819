import pytest

from act_app.cli.offer import offer_efficientat


@pytest.fixture
def offered(capsys, monkeypatch):
    def run(model=None, *, at_terminal=True):
        monkeypatch.setattr("act_app.cli.offer.is_terminal", lambda _: at_terminal)
        offer_efficientat(model)
        return "models get efficientat" in capsys.readouterr().err

    return run


def test_the_download_is_offered_once(offered):
    assert offered()
    assert not offered()


def test_a_script_does_not_use_up_the_offer(offered):
    assert not offered(at_terminal=False)
    assert offered()


def test_it_is_not_offered_to_someone_who_chose_a_model(offered):
    assert not offered("builtin")


def test_it_is_not_offered_once_it_is_installed(offered, home):
    (home / "models" / "efficientat").mkdir(parents=True)
    (home / "models" / "efficientat" / "config.json").touch()
    assert not offered()
