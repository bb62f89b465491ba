"""Signs that a server cut prompts without saying so, as Ollama does. Its count of their tokens is all there is."""

import threading

from jawabu.models.requests import Request

_SHORTEST_CUT_PROMPT = 1000  # characters; no model's context is smaller
_MOST_CHARACTERS_PER_TOKEN = 8
_MOST_WORDS_PER_TOKEN = 1.25
_SMALLEST_CONTEXT = 1000
_LENGTH_SPREAD = 1.15


class CutPrompts:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._shortest_by_count: dict[tuple[str, int], int] = {}
        self.count = 0
        self.shortest = 0
        """The characters of the shortest prompt that seemed cut."""

    def notice(self, request: Request, tokens: int) -> None:
        text = request.prompt.plain()
        if not tokens or len(text) < _SHORTEST_CUT_PROMPT:
            return
        words = text.split()
        too_few = tokens < max(sum(map(len, words)) / _MOST_CHARACTERS_PER_TOKEN, len(words) / _MOST_WORDS_PER_TOKEN)
        key = (request.origin.language if request.origin else "", tokens)
        with self._lock:
            # Long prompts of one language and of very different lengths do not have the same count by chance.
            other = self._shortest_by_count.get(key, len(text))
            self._shortest_by_count[key] = min(other, len(text))
            capped = tokens >= _SMALLEST_CONTEXT and max(other, len(text)) > _LENGTH_SPREAD * min(other, len(text))
            if too_few or (capped and request.origin):
                self.count += 1
                self.shortest = min(self.shortest or len(text), len(text))
