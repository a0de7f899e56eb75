"""The token detectors' features, straight from their definitions, on transformers' own states."""

import base64
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy.stats import binom

LEAST_SHARE = 1e-6


@dataclass
class Insides:
    """Of one pass. The last `tokens` positions are the answer's."""

    tokens: int
    states: list[torch.Tensor]  # After each layer.
    final: torch.Tensor  # After the last norm.
    attention: list[torch.Tensor]  # [heads, positions, positions]
    values: list[torch.Tensor]
    mixtures: list[tuple[Any, torch.Tensor, torch.Tensor]]  # A module, its input and its output.


def decoder_of(model: Any) -> Any:
    return next(module for module in model.modules() if hasattr(module, "embed_tokens"))


@torch.inference_mode()
def insides_of(model: Any, inputs: Any, answer: list[int]) -> Insides:
    ids = torch.cat([inputs["input_ids"], torch.tensor([answer], dtype=torch.long)], dim=1)
    whole = {**inputs, "input_ids": ids, "attention_mask": torch.ones_like(ids)}
    if "token_type_ids" in whole:
        whole["token_type_ids"] = torch.nn.functional.pad(whole["token_type_ids"], (0, len(answer)))
    found = Insides(len(answer), [], torch.empty(0), [], [], [])
    decoder = decoder_of(model)
    listeners = [(decoder.norm, lambda _, __, out: setattr(found, "final", out[0]))]
    for layer in decoder.layers:
        listeners += [
            (layer, lambda _, __, out: found.states.append(out[0].reshape(ids.shape[1], -1))),
            (layer.self_attn, lambda _, __, out: found.attention.append(out[1][0])),
            (layer.self_attn.v_proj, lambda _, __, out: found.values.append(out[0])),
        ]
        if hasattr(layer, "block_sparse_moe"):
            listeners.append(
                (layer.block_sparse_moe, lambda m, x, y: found.mixtures.append((m, x[0][0], y[0])))
            )
    hooks = [module.register_forward_hook(listener) for module, listener in listeners]
    model.set_attn_implementation("eager")
    model(**whole, logits_to_keep=1)
    for hook in hooks:
        hook.remove()
    return found


def positions_of(tokenizer: Any, ids: list[int], text: str) -> list[int]:
    """Of the tokens that spell any of it."""
    pieces = [tokenizer.decode([token]) for token in ids]
    start = "".join(pieces).rindex(text)
    ends = np.cumsum([len(piece) for piece in pieces])
    return [
        at
        for at, end in enumerate(ends)
        if end > start and end - len(pieces[at]) < start + len(text)
    ]


def shift(seen: Insides, blind: Insides) -> torch.Tensor:
    count = seen.tokens
    delta = seen.final[-count:] - blind.final[-count:]
    attention = seen.attention[-1].mean(0)[-count:, -count:]
    own = [delta[i] - sum(attention[i, j] * delta[j] for j in range(i)) for i in range(count)]
    return torch.cat([delta, torch.stack(own)], dim=1)


def roles(seen: Insides, evidence: list[int], user: list[int]) -> torch.Tensor:
    rows = torch.stack(seen.attention)[:, :, -seen.tokens :].double()
    prompt = rows.shape[-1] - seen.tokens
    system = sorted(set(range(prompt)) - {*evidence, *user})
    parts = (system, evidence, user, list(range(prompt, rows.shape[-1])))
    shares = torch.stack([rows[..., part].sum(-1) for part in parts]) + LEAST_SHARE
    sys, img, txt, own = shares / shares.sum(0)
    ratios = [
        (3 / 4) ** 0.5 * torch.log((sys * img * txt) ** (1 / 3) / own),
        (2 / 3) ** 0.5 * torch.log(img / (sys * txt).sqrt()),
        (1 / 2) ** 0.5 * torch.log(sys / txt),
    ]
    return torch.stack(ratios, dim=-1).permute(2, 0, 1, 3).flatten(1)


def spectra(seen: Insides) -> torch.Tensor:
    return torch.linalg.svdvals(torch.stack(seen.states)[:, -seen.tokens :].double()).T


def hidden_score(states: torch.Tensor) -> float:
    centred = states.double() - states.double().mean(1, keepdim=True)
    gram = centred @ centred.T + 1e-3 * torch.eye(len(states))
    return float(torch.linalg.svdvals(gram).log().mean())


@torch.inference_mode()
def routes_of(mixture: Any, rows: torch.Tensor, chosen: int) -> tuple[Any, Any, Any]:
    (router,) = (weight for weight in mixture.parameters() if weight.dim() == 2)
    gate_up, down = (weight for weight in mixture.parameters() if weight.dim() == 3)
    logits, experts = (rows @ router.T).topk(chosen)
    gate, up = torch.einsum("tkow,tw->tko", gate_up[experts], rows).chunk(2, dim=-1)
    outputs = torch.einsum("tkwf,tkf->tkw", down[experts], torch.nn.functional.silu(gate) * up)
    return experts, logits.softmax(-1), outputs


def routing(seen: Insides, config: Any) -> torch.Tensor:
    count = seen.tokens
    table: list[list[float]] = [[] for _ in range(count)]
    for (mixture, given, got), states, attention in zip(
        seen.mixtures, seen.states, seen.attention, strict=True
    ):
        experts, weights, outputs = routes_of(mixture, given[-count:], config.num_experts_per_tok)
        mixed = (weights[..., None] * outputs).sum(1)
        torch.testing.assert_close(mixed, got.reshape(given.shape)[-count:], atol=1e-2, rtol=1e-3)
        used = torch.zeros(config.num_local_experts)
        itself = (attention.diagonal(dim1=1, dim2=2)[:, -count:] + LEAST_SHARE).log()
        for at, (row, w) in enumerate(zip(table, weights, strict=True)):
            used[experts[at]] += w
            squares = float(((used / used.sum()) ** 2).sum())
            cosines = torch.cosine_similarity(outputs[at][:, None], outputs[at][None], dim=-1)
            row += [float(-(w * w.log()).sum()), float(w @ cosines @ w), 1 - squares, 1 / squares]
            row.append(hidden_score(states[-count:][: at + 1]))
            row.append(sum(float(w[k]) * hidden_score(outputs[: at + 1, k]) for k in range(len(w))))
            row += itself[:, : at + 1].sum(1).tolist()
    return torch.tensor(table)


def graph(seen: Insides, evidence: list[int], user: list[int], *, grid: bool) -> dict[str, Any]:
    layer = max(1, len(seen.states) * 5 // 8) - 1
    attention = seen.attention[layer].mean(0)[-seen.tokens :]
    values = torch.stack([seen.values[layer][:, at::32].sum(1) for at in range(32)], dim=1)
    side = int(len(evidence) ** 0.5)
    cells: list[list[int]] = [[] for _ in range(64)]
    for at, position in enumerate(evidence):
        row, column = divmod(at, side)
        cell = row * 8 // side * 8 + column * 8 // side if grid else at * 64 // len(evidence)
        cells[cell].append(position)
    to_patches = torch.stack([attention[:, cell].sum(1) for cell in cells], dim=1)
    return {
        "nodes": seen.states[layer][-seen.tokens :],
        "patches": torch.stack([values[cell].sum(0) / max(1, len(cell)) for cell in cells]),
        "words": values[user],
        "edges": torch.cat([to_patches, attention[:, user], attention[:, -seen.tokens :]], dim=1),
    }


@torch.inference_mode()
def lens(model: Any, inputs: Any) -> Any:
    """ReWEIGH's evidence for each token of the vocabulary."""
    states = insides_of(model, inputs, []).states
    visual = states[round(len(states) * 29 / 32) - 1][
        inputs["input_ids"][0] == model.config.image_token_id
    ]
    logits = model.lm_head(decoder_of(model).norm(visual))
    return (1 / (logits.argsort(descending=True).argsort() + 1)).mean(0).numpy()


def candidates(logp: torch.Tensor) -> list[int]:
    best, ids = logp.topk(50)
    return ids[: max(2, 1 + int((best.exp().cumsum(0) < 0.9).sum()))].tolist()


def shortfall(usual: Any, evidence: Any, overall: float) -> Any:
    return np.clip((usual - evidence) / overall, 0, 1)


def calibrated(evidence: dict[int, list[float]]) -> tuple[dict[int, float], float]:
    overall = float(np.median(np.concatenate(list(evidence.values()))))
    usual = {}
    for token, found in evidence.items():
        values = np.sort(found)
        if len(values) >= 6:
            outside = int((binom.cdf(range(len(values)), len(values), 0.5) <= 0.025).sum()) - 1
            ends = (shortfall(end, values, overall) for end in values[[-1 - outside, outside]])
            if np.abs(np.subtract(*ends)).mean() < 0.5:
                usual[token] = float(np.median(values))
    return usual, overall


def learnt_in(file: Path) -> dict[str, Any]:
    """The arrays of a trained detector."""
    return {
        name: np.frombuffer(base64.b64decode(stored["numbers"]), "<f4")
        .reshape(stored["rows"], stored["columns"])
        .copy()
        for name, stored in json.loads(file.read_bytes())["learnt"].items()
    }


def relearn(file: Path, out: Path, **arrays: Any) -> Path:
    """A copy of a trained detector, with other numbers in some of its arrays."""
    whole = json.loads(file.read_bytes())
    for name, array in arrays.items():
        numbers = base64.b64encode(np.asarray(array, "<f4").tobytes()).decode()
        whole["learnt"][name.replace("__", ".")]["numbers"] = numbers
    out.write_text(json.dumps(whole))
    return out
