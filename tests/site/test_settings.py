import pytest

from support.sites import make_site
from veingate.errors import VeingateError
from veingate.site.settings import SETTINGS_FILE, Settings, load_settings, new_settings_text

TEXT = new_settings_text("UTC")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_new_file_states_the_defaults_however_an_editor_saves_it(tmp_path, encoding):
    (tmp_path / SETTINGS_FILE).write_bytes(TEXT.replace("\n", "\r\n").encode(encoding))
    assert load_settings(tmp_path) == Settings()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("log_days", "logdays", "unknown field `logdays`"),
        ("log_days = 365", "log_days = 0", "retention.log_days"),
        ('"UTC"', '"Berlin"', "`timezone` = 'Berlin' is unknown"),
        ('"UTC"', '"../x"', "`timezone`"),
        ('"UTC"', "UTC", "line 4"),
        ("1e-4", "0.9999", "smaller is stricter"),
        ("1e-4", "nan", "false_accept"),
        pytest.param("1e-4", "[" * 5000, "veingate.toml", id="nested"),
        pytest.param("1e-4", "1" * 200_000, "over 100,000 bytes", id="huge"),
    ],
)
def test_a_mistake_names_the_file_and_the_key(tmp_path, old, new, message):
    (tmp_path / SETTINGS_FILE).write_text(TEXT.replace(old, new))
    with pytest.raises(VeingateError, match=message) as raised:
        load_settings(tmp_path)
    assert SETTINGS_FILE in str(raised.value)


def test_init_does_not_take_over_a_shared_folder(tmp_path):
    tmp_path.chmod(0o1777)
    with pytest.raises(VeingateError, match="shared"):
        make_site(tmp_path)


def test_init_keeps_settings_that_are_there_and_never_replaces_a_store(tmp_path):
    (tmp_path / SETTINGS_FILE).write_text('name = "workshop"')
    assert make_site(tmp_path).settings.name == "workshop"
    with pytest.raises(VeingateError, match="already holds a site"):
        make_site(tmp_path)
