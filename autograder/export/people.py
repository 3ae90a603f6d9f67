"""Find a person by id or name, without ever choosing between two."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field


def id_key(text: str) -> str:
    """Brightspace puts # before an id, and a spreadsheet drops leading zeros or adds `.0`."""
    key = unicodedata.normalize("NFC", text).strip().lstrip("#'").casefold()
    return number[1] if (number := re.fullmatch(r"0*(\d+)(?:[.,]0+)?", key)) else key


def name_key(name: str) -> str:
    """The same for "Núñez, José" and "jose nunez"."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return " ".join(sorted(re.findall(r"[^\W_]+", re.sub("['’]", "", plain))))


@dataclass
class Directory:
    """People, each under a label of the caller's choice."""

    ids: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    names: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))

    def add(self, label: str, ids: Iterable[str], names: Iterable[str]) -> None:
        for key in filter(None, map(id_key, ids)):
            self.ids[key].add(label)
        for key in filter(None, map(name_key, names)):
            self.names[key].add(label)

    def with_id(self, *ids: str) -> set[str]:
        return {label for each in ids for label in self.ids.get(id_key(each), ())}

    def with_name(self, name: str) -> set[str]:
        return set(self.names.get(name_key(name), ()))
