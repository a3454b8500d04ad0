"""One model behind one call, with the retries done."""

import threading
from collections.abc import Callable, Sequence

from pdecore.providers.settings import ModelSettings
from pdecore.providers.types import Attempt, Completion, Message


class Provider:
    def complete(
        self,
        system: str,
        messages: Sequence[Message],
        *,
        on_attempt: Callable[[Attempt], None] | None = None,
        cancelled: threading.Event | None = None,
    ) -> Completion:
        raise NotImplementedError


def make_provider(settings: ModelSettings) -> Provider:
    raise NotImplementedError
