"""Records what transformers makes of pairs of texts, with a real NLI model and tiny random ones.

nli_references.py FOLDER [MODEL]
"""

import json
import random
import shutil
import sys
from pathlib import Path
from typing import Any

import torch
import transformers as hf
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer, models

from text_references import TEXTS, random_texts

REPORT = (
    "The heart is not enlarged. There is a 12 mm nodule in the left upper lobe, new since March. "
    "No pleural effusion or pneumothorax is seen. The bones are intact. "
)
FILLER = "The study is technically adequate and was compared with earlier ones. "
PAIRS = [
    ("There is a small left pleural effusion.", "There is an effusion."),
    ("There is a small left pleural effusion.", "The effusion is on the right."),
    ("There is a small left pleural effusion.", "The patient smokes."),
    ("Which organ is abnormal? The liver.", "Which organ is abnormal? Liver and spleen"),
    ("Which plane is this? Axial", "Which plane is this? Transverse."),
    ("Is the heart enlarged? Yes", "Is the heart enlarged? Possibly, but it is an AP film."),
    ("A 3 µm wall at 37 °C in Sjo\u0308gren’s", "左肺下叶 “ground-glass” 🫁 Sjögren"),
    ("", ""),
    ("", "No."),
    ("Yes.", ""),
    # What decides lies beyond the 128 exact distances.
    (REPORT + FILLER * 10, "The nodule is on the right."),
    (REPORT + FILLER * 38, "The nodule may be a cancer."),
]
TINY = {
    "vocab_size": 8,
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 3,
    "num_attention_heads": 4,
    "max_position_embeddings": 40,
    "position_buckets": 8,
    "relative_attention": True,
    "share_att_key": True,
    "position_biased_input": False,
    "pos_att_type": "p2c|c2p",
    "norm_rel_ebd": "layer_norm",
    "layer_norm_eps": 1e-2,  # Large enough to show if it is ignored.
    "id2label": {0: "NEUTRAL", 1: "Contradiction", 2: "ENTAILMENT"},
}
CONVOLUTION = {"conv_kernel_size": 3, "conv_act": "gelu"}
TINY_VARIANTS: dict[str, dict[str, Any]] = {
    "plain": {},
    "convolution": CONVOLUTION,  # As the paper's deberta-v2-xlarge-mnli.
    "one_layer": CONVOLUTION | {"num_hidden_layers": 1, "max_relative_positions": 16},
}


def classified(model: Any, tokenizer: Any, pairs: list[tuple[str, str]]) -> list[dict[str, Any]]:
    names = [model.config.id2label[index].lower() for index in range(3)]
    cases = []
    for pair in pairs:
        # In a list, since a lone empty second text would count as absent.
        logits = model(**tokenizer([pair], return_tensors="pt")).logits[0]
        cases.append({"pair": pair} | dict(zip(names, logits.softmax(0).tolist(), strict=True)))
    return cases


def tiny(folder: Path, changes: dict[str, Any]) -> list[dict[str, Any]]:
    torch.manual_seed(1)
    model = hf.DebertaV2ForSequenceClassification(hf.DebertaV2Config(**TINY | changes)).eval()
    for name, weights in model.named_parameters():
        weights.normal_(1 if name.endswith("LayerNorm.weight") else 0, 0.25)
    controls = [(token, 0.0) for token in ("[PAD]", "[CLS]", "[SEP]", "[UNK]", "[MASK]")]
    tokenizer = hf.DebertaV2Tokenizer(vocab=[*controls, ("▁", -1.0), ("a", -2.0), ("b", -2.0)])
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)

    rng = random.Random(1)
    texts = ["".join(rng.choices("aabb c", k=rng.randrange(18))) for _ in range(120)]
    return classified(
        model, tokenizer, [*zip(texts[::2], texts[1::2], strict=True), ("a" * 36, "")]
    )


def tokenized(tokenizer: Any) -> list[dict[str, Any]]:
    """Control tokens are also pieces of the vocabulary, so they are renamed there to stay text."""
    description = json.loads(tokenizer.backend_tokenizer.to_str())
    controls = {token["content"] for token in description["added_tokens"]}
    vocabulary = [
        (f"\0 {piece}" if piece in controls else piece, score)
        for piece, score in description["model"]["vocab"]
    ]
    plain = Tokenizer(models.Unigram(vocabulary, description["model"]["unk_id"]))
    for step in ("normalizer", "pre_tokenizer", "post_processor"):
        setattr(plain, step, getattr(tokenizer.backend_tokenizer, step))

    texts = [*TEXTS, "a [SEP] b[CLS][UNK] [MASK]", "▁a ▁ b▁▁", " a", "\xa0a\xa0", "<0x41>", " "]
    texts += random_texts(2000)
    pairs = list(zip(texts, texts[1:] + texts[:1], strict=True))
    cases = []
    for pair, usual in zip(pairs, tokenizer(pairs).input_ids, strict=True):
        ids = plain.encode(*pair).ids
        assert ids == usual or "[SEP]" in "".join(pair)
        cases.append({"pair": pair, "ids": ids})
    return cases


@torch.no_grad()
def main(folder: Path, name: str = "cross-encoder/nli-deberta-v3-small") -> None:
    hf.logging.set_verbosity_error()
    hf.logging.disable_progress_bar()
    shutil.rmtree(folder, ignore_errors=True)
    source = Path(hf_hub_download(name, "config.json", local_files_only=True)).parent
    tokenizer = hf.AutoTokenizer.from_pretrained(source)
    model = hf.AutoModelForSequenceClassification.from_pretrained(source, dtype=torch.float32)
    cases = {
        "model": name,
        "real": classified(model, tokenizer, PAIRS),
        "tiny": {kind: tiny(folder / kind, changes) for kind, changes in TINY_VARIANTS.items()},
        "tokens": tokenized(tokenizer),
    }
    (folder / "cases.json").write_text(json.dumps(cases))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
