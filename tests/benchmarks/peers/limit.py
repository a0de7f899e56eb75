"""The least time that the arithmetic of CEBaG's two passes could take."""

from dataclasses import replace
from pathlib import Path

import transformers as hf

from paper_pipeline import Query, TemplateTurns, read_json
from programs import Case


class Limit:
    """Counts each image and its prefix once, and each token of a question and answer twice."""

    def __init__(self, folder: Path, greeting: str) -> None:
        self.flops, self.weights_per_second = map(float, greeting.split())
        config = hf.AutoConfig.from_pretrained(folder)
        text, vision = config.text_config, config.vision_config
        heads = text.num_attention_heads + text.num_key_value_heads
        layer = text.hidden_size * (2 * heads * text.head_dim + 3 * text.intermediate_size)
        self.layers = text.num_hidden_layers * layer
        self.head = text.hidden_size * text.vocab_size
        patches = (vision.image_size // vision.patch_size) ** 2
        per_patch = 4 * vision.hidden_size + 2 * vision.intermediate_size + 2 * patches
        self.tower = vision.num_hidden_layers * patches * vision.hidden_size * per_patch
        self.view = getattr(config, "mm_tokens_per_image", 0) or patches // config.scale_factor**2
        self.turns = TemplateTurns(folder, read_json(folder / "config.json"))

    def ids(self, query: Query) -> list[int]:
        return list(self.turns.inputs(query, [])["input_ids"][0].tolist())

    def own_tokens(self, question: str) -> int:
        """Those after the last that it shares with a prompt that asks something else."""
        query = Query((), question)
        own, other = self.ids(query), self.ids(replace(query, question="§"))
        return len(own) - next(
            i for i, (a, b) in enumerate(zip(own, other, strict=False)) if a != b
        )

    def seconds(self, cases: list[Case], images: int, tokens: int, *, alone: bool = False) -> float:
        """A question that is asked alone waits for all the weights at each of its tokens."""
        instruction = len(self.turns.tokenizer.tokenize(Query.instruction))
        seeing = 2 * images * (self.tower + (self.view + instruction) * self.layers) / self.flops
        asked = sum(self.own_tokens(case.question) for case in cases)
        rows = (asked + tokens - len(cases)) * self.layers + tokens * self.head
        reading = tokens * (self.layers + self.head) / self.weights_per_second if alone else 0
        return float(seeing + max(4 * rows / self.flops, reading))
