"""The secret behind stand-in labels and masked settings. A plain digest would be undone with a list of candidates."""

import hmac
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field

# What masked settings are keyed for. Any other purpose is a column's name, which is never blank.
SETTINGS = ""


@dataclass(frozen=True)
class Secret:
    """Each purpose has its own key, so that a report's folder need not hold the user's. `kept` are the folder's."""

    own: str = field(default_factory=secrets.token_hex, repr=False)
    kept: Mapping[str, str] = field(default_factory=dict, repr=False)

    def key(self, purpose: str) -> str:
        return self.kept.get(purpose) or _digest(self.own, purpose)


def keyed(key: str, text: str) -> int:
    return int(_digest(key, text), 16)


def _digest(key: str, text: str) -> str:
    return hmac.digest(key.encode(), text.encode(errors="replace"), "sha256").hex()
