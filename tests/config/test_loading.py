import pytest
from hypothesis import given
from hypothesis import strategies as st

from tf_mumt.config.loading import LARGEST_CONFIG, dump_config, load_config, parse_config, recipe_names
from tf_mumt.config.mistakes import setting_keys
from tf_mumt.errors import ConfigError

LANGUAGES = "languages: [en, de]\n"
EVERY_FORM = """
languages: [en, no, pt_BR]
data:
  monolingual: {en: a.txt, no: [b.txt, {path: c.jsonl, field: body, split_sentences: yes}]}
  parallel:
    - {en: p.en, NO: p.no, encoding: latin-1, synthetic: NO}
    - memory.tmx
    - {path: sheet.csv, columns: [en, PT-br], delimiter: ";", synthetic: pt_BR}
  validation:
train: {minutes: 3, learning_rate: 1e-3, start_from: old}
"""


@pytest.fixture
def load(tmp_path):
    def load(content, *overrides):
        (tmp_path / "config.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_config(tmp_path / "config.yaml", overrides)

    return load


def test_no_is_norwegian_and_the_spelling_of_a_tag_does_not_matter(load):
    config = load(EVERY_FORM)
    assert config.languages == ("en", "no", "pt-br")
    assert config.data.parallel[0].by_language["no"].encoding == "latin-1"
    assert config.data.parallel[2].columns == {"en": "1", "pt-br": "2"}


def test_a_dumped_config_loads_back_equal(load):
    config = load(EVERY_FORM)
    assert load(dump_config(config)) == config


def test_a_byte_order_mark_and_crlf_change_nothing(load):
    assert load("\ufeff" + EVERY_FORM.replace("\n", "  \r\n")) == load(EVERY_FORM)


def test_pasted_no_break_spaces_are_spaces_except_within_a_name(load):
    assert load(EVERY_FORM.replace(" ", "\xa0")) == load(EVERY_FORM)
    assert load(LANGUAGES + "data: {parallel: a\xa0b}").data.parallel[0].path.name == "a\xa0b"


def test_an_override_finds_a_language_however_it_is_spelt(load):
    config = load(EVERY_FORM, "data.monolingual.EN=new.txt")
    assert [entry.path.name for entry in config.data.monolingual["en"]] == ["new.txt"]


def test_a_format_may_be_in_capitals_and_a_tab_spelt_out(load):
    (entry,) = load(LANGUAGES + "data: {parallel: {path: a, format: CSV, delimiter: '\\t'}}").data.parallel
    assert (entry.format, entry.delimiter) == ("csv", "\t")


def test_paths_are_relative_to_where_they_were_written(load, tmp_path, monkeypatch):
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    config = load(EVERY_FORM, "data.monolingual.en=*.txt", "data.parallel.1.encoding=utf-16")
    assert config.train.start_from == tmp_path / "old"
    assert config.data.monolingual["en"][0].path == tmp_path / "elsewhere" / "*.txt"
    assert (config.data.parallel[1].path, config.data.parallel[1].encoding) == (
        tmp_path / "memory.tmx",
        "utf-16",
    )


def test_an_override_names_the_synthetic_side_or_clears_it(load):
    assert [entry.synthetic for entry in load(EVERY_FORM).data.parallel] == ["no", None, "pt-br"]
    changes = ("data.parallel.0.synthetic=EN", "data.parallel.1.synthetic=no", "data.parallel.2.synthetic=")
    config = load(EVERY_FORM, *changes)
    assert [entry.synthetic for entry in config.data.parallel] == ["en", "no", None]
    assert load(dump_config(config)) == config


def test_a_later_budget_replaces_the_other_kind(load):
    train = load(EVERY_FORM, "train.steps=7").train
    assert (train.steps, train.minutes, train.learning_rate) == (7, None, 0.001)


def test_a_file_is_laid_over_its_recipe(load):
    config = load(LANGUAGES + "recipe: paper\ntrain: {steps: 5}")
    assert (config.train.steps, config.train.minutes) == (5, None)
    assert config.train.stages == load_config("paper", ["languages=[en, de]"]).train.stages
    assert config.train.stages != load(LANGUAGES).train.stages


def test_no_em_is_the_default_without_its_e_step_and_is_never_overruled(load):
    default, e_step = load(LANGUAGES), {"back_translation", "cross_translation"}
    assert default.train.objectives > e_step
    assert load(LANGUAGES + "recipe: no-em").train.objectives == default.train.objectives - e_step
    with pytest.raises(ConfigError, match="would change nothing"):
        load(dump_config(default) + "recipe: no-em")


@pytest.mark.parametrize("name", recipe_names())
def test_every_recipe_is_valid(name, tmp_path):
    assert parse_config({"recipe": name, "languages": ["xx", "yy"], "data": {}}, tmp_path).languages == (
        "xx",
        "yy",
    )


def test_a_wanted_direction_brings_its_reverse_and_none_means_all(load):
    config = load("languages: [en, de, pt-br]\ndirections: [[EN, pt_BR]]")
    assert config.wants("en", "pt-br") and config.wants("pt-br", "en") and not config.wants("en", "de")
    assert load(dump_config(config)) == config
    assert load(LANGUAGES).wants("de", "en")


@pytest.mark.parametrize(
    "directions", ["[[en, fr]]", "[[en, en]]", "[en, de]", "[[en]]", "[[en, de, en]]", "en-de"]
)
def test_a_direction_is_two_of_the_languages(load, directions):
    with pytest.raises(
        ConfigError, match=r"config.yaml: directions: each needs two of the languages \(en, de\)"
    ):
        load(f"{LANGUAGES}directions: {directions}")


def test_anchors_and_merges_work(load):
    config = load(
        LANGUAGES + "data: {monolingual: {en: &e {path: a, encoding: cp1252}, de: {<<: *e, path: b}}}"
    )
    assert config.data.monolingual["de"][0].encoding == "cp1252"


@pytest.mark.parametrize(
    ("content", "message", "key"),
    [
        ("train: {minuts: 3}", "nearest valid key is train.minutes", "train.minuts"),
        ("minutes: 3", "nearest valid key is train.minutes", "minutes"),
        ("train: {width: 64}", "nearest valid key is model.width", "train.width"),
        ("data: {parallel: [{path: a, colums: x}]}", "is data.parallel.0.columns", "data.parallel.0.colums"),
        ("train: {minutes:3}", "space after the colon", "train.minutes:3"),
        ("train: {minutes: '1:30'}", "should be a number", "train.minutes"),
        ("train: {steps: true}", "whole number", "train.steps"),
        ("train: {steps: 1, minutes: 1}", "not both", "train.minutes"),
        ("data: {monolingual: {xx: a}}", r"'xx'.*\(en, de\)", "data.monolingual.xx"),
        ("data: {monolingual: {en: a, EN: b}}", "en is given twice", "data.monolingual"),
        ("data: {encoding: hex}", "not a text encoding", "data.encoding"),
        ("recipe: none", "The recipes are: .*paper", "recipe"),
        ("train.minutes: 3", "indent `minutes:` under `train:`", "train.minutes"),
        ("data: {parallel: [{en: a}, {de: b}]}", "only 'en'.*single dash", "data.parallel.0"),
        ("data: {parallel: [{pth: a}]}", "only 'pth'.*`path: FILE`", "data.parallel.0"),
        ("data: {parallel: [{file: a, format: csv}]}", "beside a `path`", "data.parallel.0.format"),
        ("data: {parallel: [{en: a, synthetic: de}]}", "only 'en'", "data.parallel.0"),
        (
            "data: {parallel: {en: a, de: b, synthetic: fr}}",
            "'fr'.*one of en, de",
            "data.parallel.0.synthetic",
        ),
        (
            "data: {parallel: {path: a, synthetic: true}}",
            "'true'.*one of en, de",
            "data.parallel.0.synthetic",
        ),
        ("data: {validation: {en: a, de: b, synthetic: de}}", "misplaced", "data.validation.0.synthetic"),
        ("data: {dictionaries: {path: a, synthetic: de}}", "misplaced", "data.dictionaries.0.synthetic"),
        ("data: {parallel: *.csv}", "needs quotation marks", None),
        ('data: {parallel: "C:\\Users"}', "backslash", None),
        ("```", "Remove the ``` lines", None),
        ("seed: 1\nseed: 2", "line 3: 'seed' is given twice", "seed"),
        ("train:\n\tsteps: 1", "line 3 .* not tabs", None),
    ],
)
def test_a_mistake_is_named(load, content, message, key):
    with pytest.raises(ConfigError, match=message) as refusal:
        load(LANGUAGES + content)
    assert refusal.value.setting == key


@pytest.mark.parametrize(
    ("content", "setting", "line"),
    [
        ("train:\n  steps: 1\n  minuts: 3", "train.minuts", 4),
        ("seed: 1\ntrain.minutes: 3", "train.minutes", 3),
        ("data:\n  monolingual:\n    en: a\n    XX: b", "data.monolingual.xx", 5),
        ("data:\n  parallel:\n    - a\n    - path: b\n      header: x", "data.parallel.1.header", 6),
        ("data:\n  parallel:\n    path: b\n    synthetic: fr", "data.parallel.0.synthetic", 5),
        (
            "data:\n  parallel:\n    - a\n    - header: true\n      columns: [en, de]",
            "data.parallel.1.path",
            5,
        ),
        ("data:\n  parallel:\n    - a\n    - ''", "data.parallel.1", 5),
        ("train:\n  steps: 1\n  steps: 2", "train.steps", 4),
        ("recipe: none", "recipe", 2),
        ("train:\n\tsteps: 1", None, 3),
        ("seed: 1\n# café", None, 3),
    ],
)
def test_a_mistake_in_a_file_carries_its_setting_and_line(load, tmp_path, content, setting, line):
    with pytest.raises(ConfigError) as refusal:
        load((LANGUAGES + content).encode("latin-1"), "model.width=64")
    error = refusal.value
    assert (error.setting, error.file, error.line) == (setting, tmp_path / "config.yaml", line)


@pytest.mark.parametrize(
    ("override", "setting"),
    [
        ("train.minutes=soon", "train.minutes"),
        ("train.minutes=[", "train.minutes"),
        ("train={minutes: soon}", "train.minutes"),
        ("data.parallel.7=a", "data.parallel.7"),
        ("data.monolingual.EN.encoding=hex", "data.monolingual.en.0.encoding"),
    ],
)
def test_a_mistake_in_an_override_is_not_placed_in_the_file(load, override, setting):
    with pytest.raises(ConfigError) as refusal:
        load(EVERY_FORM, override)
    assert (refusal.value.setting, refusal.value.file, refusal.value.line) == (setting, None, None)


ALIAS_BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(15))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ALIAS_BOMB, "aliases"),
        ("[" * 100_000, "nested"),
        ("a: &a [*a]", "nested"),
        ("#" * (LARGEST_CONFIG + 1), "KiB"),
    ],
    ids=["aliases", "depth", "cycle", "size"],
)
def test_a_config_past_a_limit_is_refused(load, content, message):
    with pytest.raises(ConfigError, match=message):
        load(content)


def test_any_bytes_and_any_override_give_a_config_or_our_own_error(load):
    values = st.sampled_from(["", "0", "-1", "x", "[]", "{}", "[a]", "{a: b}", "[[1]]", "nan", "{path: [1]}"])
    overrides = st.builds(
        "{}={}".format, st.sampled_from([key.replace("*", "0") for key in setting_keys()]), values
    )

    @given(st.binary() | st.just(EVERY_FORM), st.lists(overrides, max_size=2))
    def holds(content, overrides):
        try:
            config = load(content, *overrides)
        except ConfigError:
            return
        assert load(dump_config(config)) == config

    holds()


def test_overrides_apply_to_a_mapping_as_to_a_file(tmp_path):
    settings = {"languages": ["en", "de"], "data": {}, "train": {"minutes": 3}}
    train = parse_config(settings, tmp_path, ["train.steps=7"]).train
    assert (train.steps, train.minutes) == (7, None) and settings["train"] == {"minutes": 3}
    with pytest.raises(ConfigError, match="^train.steps") as refusal:
        parse_config(settings, tmp_path, ["train.steps=many"])
    assert refusal.value.setting == "train.steps"
