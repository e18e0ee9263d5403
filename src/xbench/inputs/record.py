"""All that a point depended on, as hashes. A row holds it as `xb_inputs`."""

import json
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from xbench.digests import digest_of


@dataclass(frozen=True)
class Inputs:
    """Files go by their names in a snapshot. None stands for a file or a variable that was asked for and absent."""

    declared: str = ""  # of what was known before the point ran: its parameters, sections and first snapshot
    arguments: str = ""  # of a script's command line, or of the options that a project adds to pytest
    code: dict[str, str | None] = field(default_factory=dict)  # the modules and kernels that it turned out to use
    data: dict[str, str | None] = field(default_factory=dict)
    folders: dict[str, str | None] = field(default_factory=dict)  # those that it listed
    environment: dict[str, str | None] = field(default_factory=dict)
    headers: dict[str, str | None] = field(default_factory=dict)  # tt-metal's, each with all that it includes
    lacks: str = ""  # a module that could not be imported
    is_whole: bool = True  # False for a row from before xbench learnt what was read
    from_environment: list[str] = field(default_factory=list)  # the row's columns that hold a variable's value

    def to_json(self) -> str:
        fields = self.__dataclass_fields__
        return json.dumps({name: value for name in fields if (value := getattr(self, name)) != getattr(_NONE, name)})

    @cached_property
    def digest(self) -> str:
        """Of what was learnt as the point ran. It is empty if nothing was."""
        learnt = [sorted(hashes.items()) for hashes in (self.code, self.data, self.environment, self.headers)]
        return digest_of(learnt) if any(learnt) else ""

    def conditions(self, with_data: bool) -> dict[str, str]:
        """What can make the same code do other work, each under a name for messages."""
        named = {f"${name}": value for name, value in self.environment.items()} | (self.data if with_data else {})
        return {name: value for name, value in sorted(named.items()) if value}


_NONE = Inputs()


@lru_cache(maxsize=4096)
def read_inputs(text: str | None) -> Inputs:
    return Inputs(**json.loads(text or "{}"))
