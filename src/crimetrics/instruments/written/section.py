"""One table of a TOML file, read so that every slip is named."""

import difflib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from crimetrics.data.encoding import LARGEST_NUMBER
from crimetrics.data.text import listed, number_text, quoted, tidy, value_text
from crimetrics.errors import InputError


@dataclass(frozen=True, eq=False)
class Section:
    content: Mapping[str, Any]
    place: str

    def __contains__(self, key: str) -> bool:
        return key in self.content

    def __iter__(self) -> Iterator[str]:
        return iter(self.content)

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.place}: {problem}", "model")

    def only(self, *known: str) -> None:
        for key in self.content:
            if key not in known:
                guess = "".join(f" Did you mean {name}?" for name in difflib.get_close_matches(key, known, 1))
                raise self.error(
                    f"{quoted(key)} does not belong here.{guess} It takes {listed(known, most=12)}."
                )

    def text(self, key: str, default: str | None = None) -> str:
        if default is not None and key not in self:
            return default
        if not (text := tidy(self._get(key, str, "text in quotes"))):
            raise self.error(f"{quoted(key)} is empty. Fill it in.")
        return text

    def number(self, key: str) -> float:
        return self._number(self._get(key, int | float, "a number, without quotes"), key)

    def numbers(self, key: str) -> list[float]:
        return [self._number(each, key) for each in self._get(key, list, "a list, such as [0, 1, 2]")]

    def words(self, key: str) -> list[str]:
        return [value_text(each) for each in self._get(key, list, 'a list, such as ["no", "yes"]')]

    def risk(self, key: str) -> float:
        if not 0 <= (risk := self.number(key)) <= 1:
            raise self.error(
                f"{quoted(key)} is {number_text(risk)}, but a risk is 0 to 1. Write 35% as 0.35."
            )
        return risk

    def section(self, key: str) -> "Section":
        return Section(self._get(key, dict, "a table of names and values"), f"{self.place}, {tidy(key)}")

    def rows(self, key: str) -> list["Section"]:
        rows = self._get(key, list, "a list of rows") if key in self else []
        numbered = Section(
            {f"row {number}": row for number, row in enumerate(rows, 1)}, f"{self.place}, {key}"
        )
        return [numbered.section(name) for name in numbered]

    def _get(self, key: str, kind: Any, wording: str) -> Any:
        if key not in self:
            raise self.error(f"{quoted(key)} is absent. Add it, as {wording}.")
        if not isinstance(self.content[key], kind):
            raise self.error(f"{quoted(key)} must be {wording}.")
        return self.content[key]

    def _number(self, value: Any, key: str) -> float:
        if type(value) not in (int, float) or not abs(value) < LARGEST_NUMBER:
            raise self.error(f"{quoted(key)} must be a finite number, without quotes.")
        return float(value)
