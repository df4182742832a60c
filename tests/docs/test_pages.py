"""What can be checked of every page without running it."""

import re
from functools import cache

import pytest
import yaml
from markdown_it import MarkdownIt

from tests.docs.pages import PAGES, ROOT, blocks, commands
from tf_mumt.cli.main import parse
from tf_mumt.config.loading import parse_config


def places(page):
    return str(page.relative_to(ROOT))


@cache
def anchors(page):
    tokens = MarkdownIt().parse(page.read_text("utf-8"))
    titles = (tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=places)
def test_the_console_takes_every_command(page):
    for words in commands(page):
        assert callable(parse(words or ["ui"]).command)


def test_every_config_loads(tmp_path):
    found = [yaml.safe_load(b.text) for page in PAGES for b in blocks(page) if b.language == "yaml"]
    configs = [parse_config(settings, tmp_path) for settings in found if "languages" in settings]
    assert len(configs) >= 3


def test_every_link_within_the_project_leads_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target.resolve())):
                broken.append(f"{places(page)}: {path}#{anchor}")
    assert broken == []


def test_every_python_block_compiles():
    found = [(page, block) for page in PAGES for block in blocks(page) if block.language == "python"]
    assert found
    for page, block in found:
        compile(block.text, places(page), "exec")


def test_every_benchmark_that_a_page_names_exists_with_its_flags():
    text = "\n".join(page.read_text("utf-8") for page in PAGES)
    named = re.findall(r"benchmarks/(\w+)\.py([^`#\n]*)", text)
    assert named
    folder = ROOT / "benchmarks"
    for name, arguments in named:
        files = [folder / f"{name}.py", *folder.glob(f"parts/{name}_*.py")]
        source = "".join(file.read_text("utf-8") for file in files)
        if "parse_known_args" not in source:  # or it passes its flags on
            assert [flag for flag in re.findall(r"--[\w-]+", arguments) if f'"{flag}"' not in source] == []
