import pytest

from act_core import class_ids
from act_core.ontology import Ontology, audioset, find_category, plain_name, user_class

CONSTANTS = {
    name: value for name, value in vars(class_ids).items() if name.isupper() and isinstance(value, str)
}


def test_every_constant_is_the_id_of_the_class_that_it_names():
    for constant, class_id in CONSTANTS.items():
        first_word = plain_name(constant).split()[0]
        assert first_word in plain_name(audioset().name(class_id)), constant


@pytest.mark.parametrize("name", ["/m/032s66", "Gunshot, gunfire", "gunfire", " GUNSHOT "])
def test_a_class_is_found_by_id_name_or_synonym(name):
    assert audioset().find(name).mid == "/m/032s66"


def test_ancestors_reach_the_root():
    ancestors = audioset().ancestors(audioset().find("Bark").mid)
    assert set(map(audioset().name, ancestors)) == {"Dog", "Domestic animals, pets", "Animal"}


def test_a_class_has_a_ucs_category():
    assert audioset().category(audioset().find("Bark").mid) == find_category("anmldog")


def test_two_classes_cannot_share_an_id():
    with pytest.raises(ValueError, match="user:Zorb"):
        Ontology([user_class("Zorb"), user_class("Zorb")])
