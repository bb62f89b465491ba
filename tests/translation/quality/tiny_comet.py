"""Run by unbabel-comet's interpreter, with a folder and pairs as JSON.

Saves tiny random models as the Hub has them, and prints the scores that COMET's own call gives the pairs.
"""

import json
import sys
from pathlib import Path

import comet
import pytorch_lightning
import torch
import transformers
import yaml
from comet.models import ReferencelessRegression, RegressionMetric, UnifiedMetric
from tokenizers import Tokenizer, models, pre_tokenizers, processors


def save_encoder(folder):
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "▁", *"abcdefghijklmnopqrstuvwxyz"]
    backend = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
    backend.pre_tokenizer = pre_tokenizers.Metaspace()
    backend.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    transformers.XLMRobertaTokenizerFast(tokenizer_object=backend).save_pretrained(folder)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.XLMRobertaConfig(
        vocab_size=len(pieces), max_position_embeddings=66, initializer_range=0.5, **sizes
    )
    config.save_pretrained(folder)


def save_model(folder, model):
    (folder / "checkpoints").mkdir(parents=True)
    settings = dict(model.hparams)
    (folder / "hparams.yaml").write_text(yaml.safe_dump(settings))
    state = {"state_dict": model.state_dict(), "hyper_parameters": settings}
    checkpoint = folder / "checkpoints" / "model.ckpt"
    torch.save(state | {"pytorch-lightning_version": pytorch_lightning.__version__}, checkpoint)
    return checkpoint


def main(root, pairs):
    torch.manual_seed(0)
    save_encoder(encoder := root / "afro-xlmr-large")
    settings = {"pretrained_model": str(encoder), "load_pretrained_weights": False, "hidden_sizes": [8]}
    save_model(root / "with-references", RegressionMetric(**settings))
    rows = [{"src": source, "mt": translation} for source, translation in pairs]
    scores = {}
    for name, model in {
        "unified": UnifiedMetric(input_segments=["mt", "src"], word_layer=1, **settings),
        "referenceless": ReferencelessRegression(**settings),
    }.items():
        loaded = comet.load_from_checkpoint(save_model(root / name, model))
        scores[name] = loaded.predict(rows, batch_size=16, gpus=0, num_workers=0, progress_bar=False).scores
    json.dump(scores, sys.stdout)


if __name__ == "__main__":
    main(Path(sys.argv[1]), json.loads(sys.argv[2]))
