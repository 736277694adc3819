import pytest

from act_core import ModelError
from act_core.model_store.catalogue import free_name, new_folder_for

RESERVED_ON_WINDOWS = ["CON", "nul", "Aux", "PRN", "COM1", "lpt9", "COM¹", "con.v2", "con.a.b", "NUL .old"]


@pytest.mark.parametrize("name", [*RESERVED_ON_WINDOWS, "dot.", "space ", "a:b", "CONIN$", "PROGRA~1"])
def test_a_name_that_windows_reserves_or_changes_is_refused(name):
    with pytest.raises(ModelError, match="cannot name a model"):
        new_folder_for(name)


@pytest.mark.parametrize("name", ["Console", "Con 2", "COM10", "Birds v1.2", "鳥の声"])
def test_a_name_that_only_resembles_a_reserved_one_is_allowed(name):
    assert new_folder_for(name).name == name


@pytest.mark.parametrize("wanted", RESERVED_ON_WINDOWS)
def test_a_suggested_name_is_never_reserved(wanted):
    assert new_folder_for(free_name(wanted)).name == f"My {wanted}"
