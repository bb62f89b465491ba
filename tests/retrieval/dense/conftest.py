"""Tiny random encoders, and what transformers makes of a text with them."""

import numpy as np
import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

_LETTERS = [*map(chr, range(0x621, 0x64B)), *"abcdefghijklmnopqrstuvwxyzABC"]
_TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", ":", *_LETTERS, *(f"##{letter}" for letter in _LETTERS)]
_SIZES = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
_CONFIG = _SIZES | {"vocab_size": len(_TOKENS), "max_position_embeddings": 400, "initializer_range": 0.5}


def _tokenizer():
    backend = Tokenizer(models.WordPiece({token: number for number, token in enumerate(_TOKENS)}, unk_token="[UNK]"))
    backend.normalizer = normalizers.BertNormalizer(lowercase=False)
    backend.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    backend.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    return transformers.BertTokenizerFast(tokenizer_object=backend, vocab=backend.get_vocab(), do_lower_case=False)


@pytest.fixture(scope="session")
def save_encoder():
    def save(folder, kind="BertModel", seed=0, **changes):
        torch.manual_seed(seed)
        model_class = getattr(transformers, kind)
        model_class(model_class.config_class(**_CONFIG | changes)).save_pretrained(folder)
        _tokenizer().save_pretrained(folder)
        return f"hf:{folder}"

    return save


@pytest.fixture(scope="session")
def bert(save_encoder, tmp_path_factory):
    return save_encoder(tmp_path_factory.mktemp("bert"))


@pytest.fixture(scope="session")
def other_bert(save_encoder, tmp_path_factory):
    return save_encoder(tmp_path_factory.mktemp("other"), seed=1)


@pytest.fixture(scope="session")
def reference():
    """One text at a time, with no padding. A row is a dict with a title and a text, or a question."""

    def vectors(spec, rows, kind="BertModel", pooling="cls", **tokenizer_options):
        folder = spec.removeprefix("hf:")
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **tokenizer_options)
        model = getattr(transformers, kind).from_pretrained(folder).eval()
        found = []
        for row in rows:
            parts = [row] if isinstance(row, str) else filter(None, [row["title"], row["text"]])
            tokens = tokenizer(*parts, truncation=True, max_length=400, return_tensors="pt")
            with torch.no_grad():
                if kind.startswith("DPR"):
                    found.append(model(tokens["input_ids"]).pooler_output[0])
                else:
                    states = model(**tokens).last_hidden_state[0]
                    found.append(states[0] if pooling == "cls" else states.mean(0))
        return np.array(found)

    return vectors


@pytest.fixture(scope="session")
def scores_of():
    """A retriever's score for each question and row, or 0 where it does not find the row."""

    def scores(index, questions, rows, retriever="dense", **options):
        found = index.search_many(questions, len(index), retriever=retriever, **options)
        by_id = [{passage.id: passage.score for passage in passages} for passages in found]
        return np.array([[one.get(row["id"], 0) for row in rows] for one in by_id])

    return scores


@pytest.fixture
def encoded(monkeypatch):
    """Every passage that is given to an encoder to be stored."""
    from jawabu.retrieval.dense import encoding

    passages, encode = [], encoding.encode_passages

    def noting(side, options, shard):
        passages.extend(shard)
        return encode(side, options, shard)

    monkeypatch.setattr(encoding, "encode_passages", noting)
    return passages
