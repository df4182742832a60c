"""A plain Transformer in PyTorch, as a tutorial would train it on the same pairs in the same minutes."""

import time
import warnings
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from tf_mumt.text.pieces import END, MASK, PAD, UNKNOWN
from tf_mumt.text.vocabulary import learn_vocabulary
from tf_mumt.training.distribute.precision import multiplies_bfloat16

PIECES, WIDTH, LAYERS, LONGEST = 4000, 128, 2, 100
BATCH_TOKENS, RATE, WARMUP_STEPS = 1200, 0.003, 100
TAGS = (UNKNOWN, MASK)  # unused ids: the decoder's first input names the target's side
warnings.filterwarnings("ignore", "enable_nested_tensor")


def padded(rows: Sequence[list[int]]) -> torch.Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=PAD)


class PlainTransformer(nn.Module):
    """One model for both directions. Its vocabulary is learnt within the budget."""

    def __init__(self, sides: Sequence[Sequence[str]], minutes: float) -> None:
        super().__init__()
        deadline = time.monotonic() + 60 * minutes
        torch.manual_seed(1)
        self.vocabulary = learn_vocabulary(sides, PIECES)
        self.embedding = nn.Embedding(self.vocabulary.size, WIDTH)
        nn.init.normal_(self.embedding.weight, std=WIDTH**-0.5)
        angles = torch.arange(LONGEST + 1)[:, None] / 10_000 ** (torch.arange(0, WIDTH, 2) / WIDTH)
        self.positions = torch.cat([angles.sin(), angles.cos()], 1)
        self.transformer = nn.Transformer(
            WIDTH, 4, LAYERS, LAYERS, 3 * WIDTH, dropout=0.0, batch_first=True, norm_first=True
        )
        self._train([self._encoded(side) for side in sides], deadline)

    def _encoded(self, lines: Sequence[str]) -> list[list[int]]:
        return [[*ids[: LONGEST - 1], END] for ids in self.vocabulary.encode(lines)]

    def _embedded(self, ids: torch.Tensor) -> torch.Tensor:
        return self.embedding(ids) * WIDTH**0.5 + self.positions[: ids.shape[1]]

    def _memory(self, source: torch.Tensor) -> torch.Tensor:
        return self.transformer.encoder(self._embedded(source), src_key_padding_mask=source == PAD)

    def _states(self, source: torch.Tensor, memory: torch.Tensor, previous: torch.Tensor) -> torch.Tensor:
        causal = nn.Transformer.generate_square_subsequent_mask(previous.shape[1])
        return self.transformer.decoder(
            self._embedded(previous),
            memory,
            causal,
            memory_key_padding_mask=source == PAD,
            tgt_is_causal=True,
        )

    def _train(self, sides: list[list[list[int]]], deadline: float) -> None:
        adam, seconds = (
            torch.optim.Adam(self.parameters(), betas=(0.9, 0.98), fused=True),
            deadline - time.monotonic(),
        )
        for step, (source, target) in enumerate(_batches(sides), 1):
            if (left := deadline - time.monotonic()) <= 0:
                return
            adam.param_groups[0]["lr"] = RATE * min(step / WARMUP_STEPS, 1, 2 * left / seconds)
            with torch.autocast("cpu", torch.bfloat16, enabled=multiplies_bfloat16()):
                states, real = (
                    self._states(source, self._memory(source), target[:, :-1]),
                    target[:, 1:] != PAD,
                )
                logits = states[real] @ self.embedding.weight.T
                loss = nn.functional.cross_entropy(logits, target[:, 1:][real], label_smoothing=0.1)
            adam.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(self.parameters(), 1.0, foreach=True)
            adam.step()

    @torch.no_grad()
    def translate(self, lines: Sequence[str], side: int) -> list[str]:
        """Greedily."""
        rows, found = self._encoded(lines), {}
        for chunk in np.array_split(np.argsort(list(map(len, rows))), -(-len(rows) // 50)):
            source = padded([rows[row] for row in chunk])
            memory, ids = self._memory(source), torch.full((len(chunk), 1), TAGS[side])
            while ids.shape[1] < min(source.shape[1] * 3 // 2 + 5, LONGEST) and not (ids == END).any(1).all():
                logits = self._states(source, memory, ids)[:, -1:] @ self.embedding.weight.T
                ids = torch.cat([ids, logits.argmax(2)], 1)
            found |= {
                row: own[: [*own, END].index(END)]
                for row, own in zip(chunk, ids[:, 1:].tolist(), strict=True)
            }
        return self.vocabulary.decode([found[row] for row in range(len(rows))])


def _batches(sides: list[list[list[int]]]) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
    rng = np.random.default_rng(1)
    pairs = [(x, [TAGS[to], *y]) for to in (0, 1) for x, y in zip(sides[1 - to], sides[to], strict=True)]
    lengths = np.array([max(map(len, pair)) for pair in pairs])
    while True:
        order = np.argsort(lengths + 3 * rng.random(len(pairs)))
        chunks = np.array_split(order, np.flatnonzero(np.diff(lengths[order].cumsum() // BATCH_TOKENS)) + 1)
        for chunk in rng.permutation(len(chunks)):
            source, target = zip(*(pairs[row] for row in chunks[chunk]), strict=True)
            yield padded(source), padded(target)
