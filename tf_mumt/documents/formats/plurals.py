"""gettext's plural forms. Those of each language come from Weblate's tables, which are built on CLDR."""

import gettext
import re
from functools import cache
from typing import NamedTuple

from weblate_language_data.aliases import ALIASES
from weblate_language_data.languages import LANGUAGES

from tf_mumt.languages import canonical

_HEADER = re.compile(r"\s*nplurals\s*=\s*([1-9])\s*;\s*plural\s*=\s*([^;]+)")


class PluralForms(NamedTuple):
    number: int
    formula: str  # in C, from n to a form

    @classmethod
    def parse(cls, header: str) -> "PluralForms | None":
        """None for a template's placeholder, or a formula that cannot be used."""
        if not (found := _HEADER.match(header)):
            return None
        forms = cls(int(found[1]), found[2].strip())
        try:
            return forms if set(_first_forms(forms.formula)) <= set(range(forms.number)) else None
        except (ValueError, ArithmeticError):
            return None

    def form(self, n: int) -> int:
        return _first_forms(self.formula)[n]

    @property
    def has_singular(self) -> bool:
        """Whether the form of 1 serves no greater number."""
        return self.form(1) not in _first_forms(self.formula)[2:]

    def __str__(self) -> str:
        return f"nplurals={self.number}; plural=({self.formula});"


def plural_forms_of(tag: str) -> PluralForms | None:
    """Those of the tag, or of what it is a variant of."""
    known = {canonical(code): PluralForms(number, formula) for code, _, number, formula in LANGUAGES}
    parts = re.split("[-@.]", canonical(tag))
    for length in range(len(parts), 0, -1):
        name = "_".join(parts[:length])
        if forms := known.get(canonical(name)) or known.get(canonical(ALIASES.get(name, ""))):
            return forms
    return None


@cache
def _first_forms(formula: str) -> tuple[int, ...]:
    return tuple(map(gettext.c2py(formula), range(200)))
