"""Tiny random encoders whose tokens are single letters."""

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


def save_encoder(folder, kind="BertModel", seed=0, **changes):
    torch.manual_seed(seed)
    model_class = getattr(transformers, kind)
    model_class(model_class.config_class(**_CONFIG | changes)).save_pretrained(folder)
    _tokenizer().save_pretrained(folder)
    return f"hf:{folder}"
