"""The worked examples in the docstrings are true."""

import doctest
import inspect
from ast import literal_eval

import numpy as np
import pytest

from tf_mumt.formatting import casing, extraction, names, nesting, origins, placement, words
from tf_mumt.formatting.operations import TEXT, TextOperations
from tf_mumt.formatting.writing import figures, letters, parts, quotations
from tf_mumt.translation import word_links

EXAMPLES = {
    name: method.__doc__
    for name, method in vars(TextOperations).items()
    if inspect.isfunction(method) and " -> " in (method.__doc__ or "")
}


@pytest.mark.parametrize(
    "module",
    [
        casing,
        extraction,
        names,
        nesting,
        origins,
        placement,
        words,
        word_links,
        figures,
        letters,
        parts,
        quotations,
    ],
)
def test_each_step_does_what_its_example_shows(module):
    failed, tried = doctest.testmod(
        module, extraglobs={"ops": TEXT, "take_out": extraction.take_out, "parts_of": parts.parts_of}
    )
    assert tried and not failed


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_operation_does_what_its_example_shows(name):
    given, wanted = EXAMPLES[name].split(" -> ")
    arguments = [
        (TEXT.strings if isinstance(each[0], str) else np.array)(each) if isinstance(each, list) else each
        for each in literal_eval(f"[{given}]")
    ]
    found = getattr(TEXT, name)(*arguments)
    assert (
        [each.tolist() for each in found] if isinstance(found, tuple) else found.tolist()
    ) == literal_eval(wanted)
