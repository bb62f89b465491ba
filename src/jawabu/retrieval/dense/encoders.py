"""Texts into vectors, whose dot product ranks as the encoder's own similarity does."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch

from jawabu.core.errors import JawabuError, ModelError
from jawabu.core.progress import announce
from jawabu.models.local.checkpoint import Checkpoint
from jawabu.models.local.loading import choose_device, explained, load_tokenizer
from jawabu.models.options import ModelOptions
from jawabu.retrieval.compiled import Array
from jawabu.retrieval.dense.layout import EncoderFiles
from jawabu.retrieval.dense.recipes import most_tokens
from jawabu.retrieval.dense.records import Side

TitledText = tuple[str, str]

_loading = threading.Lock()


class Encoded(NamedTuple):
    vectors: Array
    cut: Array
    """True for a text that was longer than the encoder's limit."""


def encode_passages(side: Side, options: ModelOptions, passages: Sequence[TitledText]) -> Encoded:
    """Its arguments and result are plain values and it loads the model once, so any process can be handed a call."""
    vectors, cut = _encode(side, options, passages, "document")
    if side.similarity == "euclidean":  # -|q - p|²/2 is q·p - |p|²/2, less what is the same for every passage
        vectors = np.column_stack([vectors, -0.5 * np.square(vectors).sum(axis=1)])
    return Encoded(vectors, cut)


def encode_questions(side: Side, options: ModelOptions, questions: Sequence[str]) -> Encoded:
    vectors, cut = _encode(side, options, [("", whole_characters(question)) for question in questions], "query")
    if side.similarity == "euclidean":
        vectors = np.column_stack([vectors, np.ones(len(vectors), np.float32)])
    return Encoded(vectors, cut)


def prepare(side: Side, options: ModelOptions) -> int:
    """Load an encoder now. Gives the number of texts that it reads at a time."""
    return batch_size(_network(side, options).device)


def batch_size(device: str) -> int:
    return 8 if device == "cpu" else 64


def whole_characters(text: str) -> str:
    """Tokenizers refuse the lone surrogates that stand for bad bytes in a command's arguments."""
    return text.encode(errors="replace").decode()


def load_whole(loader: Any, checkpoint: Checkpoint, options: ModelOptions, dtype: str, unused: str = "\0") -> Any:
    """A transformers model with no random weights, but for those whose names start with `unused`."""
    model, report = loader.from_pretrained(
        checkpoint.source,
        revision=checkpoint.commit,
        trust_remote_code=options.trust_remote_code,
        dtype=dtype,
        output_loading_info=True,
    )
    if missing := sorted(name for name in report["missing_keys"] if not name.startswith(unused)):
        raise ModelError(
            f"{checkpoint.location} lacks {len(missing)} weights of a {type(model).__name__}, such as {missing[0]}",
            "They would be random. Check that it is this kind of model, and that it is whole.",
        )
    return model.eval()


@contextmanager
def loading(checkpoint: Checkpoint) -> Iterator[None]:
    """Errors become messages, and transformers says nothing of the heads that an encoder has no use for."""
    from transformers.utils import logging

    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if not checkpoint.commit:  # a download keeps its bar
        logging.disable_progress_bar()
    try:
        with explained(checkpoint):
            yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()


@contextmanager
def running(name: str) -> Iterator[None]:
    try:
        with torch.inference_mode():
            yield
    except JawabuError:
        raise
    except torch.OutOfMemoryError as error:
        raise ModelError(f"{name} ran out of memory", "Use another --device, or a smaller --max-length.") from error
    except (RuntimeError, ValueError, TypeError, IndexError, AttributeError) as error:
        raise ModelError(f"cannot run {name}: {' '.join(str(error).split())[:600]}") from error


def _encode(side: Side, options: ModelOptions, texts: Sequence[TitledText], task: str) -> Encoded:
    network = _network(side, options)
    size = batch_size(network.device)
    with network.lock, running(side.location):
        parts = [network.encode(texts[at : at + size], side.prefix, task) for at in range(0, len(texts), size)]
    vectors = np.concatenate([part.vectors for part in parts], dtype=np.float32)
    if not np.isfinite(vectors).all():
        remedy = "Its weights may be damaged." if side.dtype == "float32" else "Use --dtype float32."
        raise ModelError(f"{side.location} gives vectors that are not numbers", remedy)
    if side.similarity == "cosine":
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12)
    return Encoded(vectors, np.concatenate([part.cut for part in parts]))


class _Network:
    def __init__(self, side: Side, options: ModelOptions) -> None:
        self.device = choose_device(options.device)
        self.lock = threading.Lock()  # a tokenizer keeps the settings of its last call
        self._side = side

    def encode(self, texts: Sequence[TitledText], prefix: str, task: str) -> Encoded:
        raise NotImplementedError


class _SentenceNetwork(_Network):
    """The model's own modules pool, project and normalise. A title goes before the text, as in BEIR."""

    def __init__(self, side: Side, options: ModelOptions, checkpoint: Checkpoint) -> None:
        from sentence_transformers import SentenceTransformer

        super().__init__(side, options)
        self._model = SentenceTransformer(
            checkpoint.source,
            revision=checkpoint.commit,
            device=self.device,
            trust_remote_code=options.trust_remote_code,
            model_kwargs={"dtype": side.dtype},
        )
        # A model of static word vectors has none, and no limit.
        self._readers = [module for module in self._model.modules() if hasattr(module, "auto_model")]
        for reader in self._readers:
            reader.max_seq_length = min(side.max_length, most_tokens(reader.auto_model.config.to_dict()) or 10**9)
            reader.query_length = reader.document_length = None
            if side.lowercase:
                _lower_case(reader.tokenizer)

    def encode(self, texts: Sequence[TitledText], prefix: str, task: str) -> Encoded:
        joined = [f"{title} {text}".strip() for title, text in texts]
        vectors = self._model.encode(joined, prompt=prefix, task=task, batch_size=len(texts), show_progress_bar=False)
        if not self._readers:
            return Encoded(vectors, np.zeros(len(texts), bool))
        reader = self._readers[-1 if task == "document" else 0]
        tokens = reader.tokenizer([prefix + text for text in joined], verbose=False)["input_ids"]
        return Encoded(vectors, np.array([len(ids) > reader.max_seq_length for ids in tokens]))


class _PlainNetwork(_Network):
    """As in DPR, a title and its text are the two parts of a pair."""

    def __init__(self, side: Side, options: ModelOptions, checkpoint: Checkpoint) -> None:
        import transformers

        super().__init__(side, options)
        self._tokenizer = load_tokenizer(checkpoint, trust_remote_code=options.trust_remote_code)
        if side.lowercase:
            _lower_case(self._tokenizer)
        loader: Any = transformers.AutoModel
        if side.kind == "dpr":  # AutoModel would take a context encoder for a question encoder with no weights
            is_context = "DPRContextEncoder" in (checkpoint.config("config.json").get("architectures") or ())
            loader = transformers.DPRContextEncoder if is_context else transformers.DPRQuestionEncoder
        model = load_whole(loader, checkpoint, options, side.dtype, unused="pooler.")
        self._model = (model.get_encoder() if model.config.is_encoder_decoder else model).to(self.device)

    def encode(self, texts: Sequence[TitledText], prefix: str, task: str) -> Encoded:
        tokenizer, limit = self._tokenizer, self._side.max_length
        parts = [(prefix + title, text) if title else (prefix + text,) for title, text in texts]
        tokens = [tokenizer(*one, verbose=False) for one in parts]
        cut = np.array([len(one["input_ids"]) > limit for one in tokens])
        for at in np.flatnonzero(cut):
            tokens[at] = tokenizer(*parts[at], truncation=True, max_length=limit)
        batch = tokenizer.pad(tokens, padding_side="right", return_attention_mask=True, return_tensors="pt")
        batch = batch.to(self.device)
        if self._side.kind == "dpr":
            batch.pop("token_type_ids", None)  # DPR was trained with zeros for both parts
            vectors = self._model(**batch).pooler_output
        elif self._side.pooling == "cls":
            vectors = self._model(**batch).last_hidden_state[:, 0]
        else:
            mask = batch["attention_mask"].unsqueeze(-1)
            vectors = (self._model(**batch).last_hidden_state.float() * mask).sum(1) / mask.sum(1).clamp(min=1)
        return Encoded(vectors.float().cpu().numpy(), cut)


def _lower_case(tokenizer: Any) -> None:
    """What do_lower_case does. BERT's also drops accents, and with them the hamza on an alef."""
    from tokenizers import normalizers

    backend = tokenizer.backend_tokenizer
    if isinstance(backend.normalizer, normalizers.BertNormalizer):
        backend.normalizer.lowercase = True
    else:
        backend.normalizer = normalizers.Sequence([normalizers.Lowercase(), *filter(None, [backend.normalizer])])


def _network(side: Side, options: ModelOptions) -> _Network:
    with _loading:  # both sides share one model if only their prefixes differ
        return _load(side.model_copy(update={"prefix": ""}), options)


@lru_cache(2)
def _load(side: Side, options: ModelOptions) -> _Network:
    announce(f"Loading {side.spec} {side.subfolder}".rstrip())
    files = EncoderFiles.of(side)
    with loading(files.checkpoint):
        network = _SentenceNetwork if side.kind == "sentence-transformers" else _PlainNetwork
        return network(side, options, files.loadable())
