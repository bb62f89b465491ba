"""Any model by its spec, the readers that need no training among them."""

from typing import Any

from jawabu.core.errors import UsageError
from jawabu.models.base import Model
from jawabu.models.options import ModelOptions
from jawabu.models.specs import open_model

DEFAULT_READER = "baseline:sentence"


def open_reader(model: Any, options: ModelOptions, *, tokenizer: Any = None, name: str | None = None) -> Model:
    scheme, reader, argument = [*model.strip().split(":", 2), "", ""][:3] if isinstance(model, str) else ("", "", "")
    if scheme.lower() != "baseline" or options.base_url or options.api_key_env:
        return open_model(model, options, tokenizer=tokenizer, name=name)
    match reader.lower():
        case "sentence" | "tfidf" if argument:
            raise UsageError(f"baseline:{reader} takes nothing after its name")
        case "sentence":
            from jawabu.answering.sentence import SentenceReader

            return SentenceReader()
        case "tfidf":
            from jawabu.answering.tfidf import TfidfReader

            return TfidfReader()
        case "embedding":
            from jawabu.answering.embedding import open_embedding_reader

            return open_embedding_reader(argument, options)
    return open_model(model, options)
