"""The interactive side of `mumt translate`."""

import re

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import NestedCompleter

from tf_mumt.cli.terminal import show
from tf_mumt.errors import MumtError
from tf_mumt.results import AUTO
from tf_mumt.text.language_names import find_language
from tf_mumt.translation.limits import DEFAULT_BEAM, WIDEST_BEAM
from tf_mumt.translation.translator import Translator

HELP = f"""\
Type text in any of the model's languages, then Enter. Up recalls earlier lines; Tab completes a command.
  /to LANG             translate into another language
  /from [LANG]         name the source language, or with none, have it identified
  /engine NAME         auto, phrases or network
  /beam N              search more widely, up to {WIDEST_BEAM}; 1 is greedy
  /alternatives [TEXT] the best translations of TEXT, or of the last text, with scores
  /all [TEXT]          TEXT, or the last text, in every language
  /help                this list
  /quit                leave, as Ctrl-D does
To translate text that starts with /, put a space before it."""
_COMMAND = re.compile(r"/(\S*)\s*(.*)", re.DOTALL)


class Prompt:
    def __init__(
        self, translator: Translator, to: str, beam: int, engine: str = AUTO, source: str | None = None
    ) -> None:
        self._translator = translator
        self._to = to
        self._beam = beam
        self._engine = engine
        self._source = source
        self._last = ""
        self._commands = {
            "to": self._set_language,
            "from": self._set_source,
            "engine": self._set_engine,
            "beam": self._set_beam,
            "alternatives": self._alternatives,
            "all": self._all_languages,
            "help": lambda _: HELP,
        }

    def run(self) -> None:
        words: dict[str, set[str] | None] = {f"/{name}": None for name in [*self._commands, "quit"]}
        words["/from"], words["/to"] = set(self._translator.sources), set(self._translator.targets)
        words["/engine"] = {AUTO, *self._translator.engines}
        session: PromptSession[str] = PromptSession(
            completer=NestedCompleter.from_nested_dict(words), complete_while_typing=False
        )
        self._translate("Hello")  # loads the engine, so that the first real line does not wait for that
        self._last = ""
        show(f"Languages: {', '.join(self._translator.languages)}. /help lists the commands; Ctrl-D leaves.")
        while True:
            try:
                line = session.prompt(f"→ {self._to}> ")
                if line.strip().lower() in ("/quit", "/exit"):
                    return
                if line.strip():
                    show(self.answer(line))
            except KeyboardInterrupt:
                continue
            except EOFError:
                return

    def answer(self, line: str) -> str:
        try:
            if not (command := _COMMAND.fullmatch(line)):
                return self._translate(line)
            if command[1].lower() not in self._commands:
                return f"There is no command {'/' + command[1]!r}. /help lists them."
            return self._commands[command[1].lower()](command[2].strip())
        except MumtError as error:
            return str(error)

    def _translate(self, text: str, to: str | None = None) -> str:
        return self._translator.translate(
            [self._or_last(text)], to or self._to, self._beam, engine=self._engine, source=self._source
        )[0]

    def _set_language(self, tag: str) -> str:
        self._translator.checked_for([], tag, None)  # an export may lack the direction
        self._to = find_language(tag, self._translator.languages)
        return f"Translating into {self._to}."

    def _set_source(self, tag: str) -> str:
        self._translator.checked_for([], self._to, tag or None)
        self._source = find_language(tag, self._translator.languages) if tag else None
        return f"Translating from {self._source or 'any language'}."

    def _set_engine(self, name: str) -> str:
        if name not in (engines := (AUTO, *self._translator.engines)):
            return f"The engine is {self._engine}. This model has: {', '.join(engines)}."
        self._engine = name
        return f"The engine is {name}."

    def _set_beam(self, width: str) -> str:
        if width not in map(str, range(1, WIDEST_BEAM + 1)):
            return f"The beam is {self._beam}. To change it, give a number from 1 to {WIDEST_BEAM}."
        self._beam = int(width)
        return f"The beam is {self._beam}."

    def _alternatives(self, text: str) -> str:
        (found,) = self._translator.alternatives(
            [self._or_last(text)],
            self._to,
            max(self._beam, DEFAULT_BEAM),
            engine=self._engine,
            source=self._source,
        )
        return "\n".join(f"{score:7.3f}  {translation}" for translation, score in found)

    def _all_languages(self, text: str) -> str:
        languages = self._translator.targets
        width = max(map(len, languages))
        return "\n".join(f"{to:{width}}  {self._translate(text, to)}" for to in languages)

    def _or_last(self, text: str) -> str:
        self._last = text or self._last
        if not self._last:
            raise MumtError("Translate something first, or give the text after the command.")
        return self._last
