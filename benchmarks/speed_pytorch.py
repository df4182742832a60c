"""PyTorch's entries in speed.py."""

import multiprocessing
import os
import tempfile
import warnings
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import torch
from speed_job import LENGTH, Job
from torch import nn

from tf_mumt.text.pieces import END
from tf_mumt.text.vocabulary import Vocabulary

Work = Callable[[], int]
warnings.filterwarnings("ignore", "enable_nested_tensor")  # it concerns inference alone


class Convolution(nn.Module):
    """As tf-mumt's, before each block."""

    def __init__(self, width: int, starts: tuple[int, int]) -> None:
        super().__init__()
        self.taps, self.starts = nn.Parameter(0.2 * torch.randn(2, width)), starts

    def forward(self, block: nn.Module, arguments: tuple[torch.Tensor, ...]) -> tuple[torch.Tensor, ...]:
        x, *others = arguments
        padded = nn.functional.pad(x, (0, 0, 2, 1))
        for start, tap in zip(self.starts, self.taps, strict=True):
            x = torch.addcmul(x, padded[:, start : start + LENGTH], tap)
        return x, *others


class Model(nn.Module):
    def __init__(self, job: Job) -> None:
        super().__init__()
        width, hidden, heads, layers = job.shape
        self.embedding = nn.Embedding(Vocabulary(job.vocabulary).size, width)
        nn.init.normal_(self.embedding.weight, std=width**-0.5)
        self.positions = torch.randn(LENGTH, width)
        self.outputs = torch.from_numpy(job.outputs)
        self.causal = nn.Transformer.generate_square_subsequent_mask(LENGTH)
        self.transformer = nn.Transformer(
            width, heads, layers, layers, hidden, dropout=0.0, batch_first=True, norm_first=True, bias=False
        )
        for stack, starts in ((self.transformer.encoder, (1, 3)), (self.transformer.decoder, (0, 1))):
            for block in stack.layers:
                block.convolution = Convolution(width, starts)
                block.register_forward_pre_hook(block.convolution)

    def forward(self, source: torch.Tensor, previous: torch.Tensor) -> torch.Tensor:
        x, y = (
            self.embedding(ids) * self.positions.shape[1] ** 0.5 + self.positions
            for ids in (source, previous)
        )
        states = self.transformer(x, y, tgt_mask=self.causal, tgt_is_causal=True)
        return states.flatten(0, 1) @ self.embedding(self.outputs).T


def training(job: Job, precision: str, tokens: int, processes: int) -> Work:
    """One process with two threads, or two with one each under DistributedDataParallel."""
    store = f"file://{tempfile.mkdtemp(dir=job.scratch)}/store"
    if processes == 2:
        second = multiprocessing.get_context("spawn")
        second.Process(target=_follow, args=(job, precision, tokens, store), daemon=True).start()
    return _trainer(job, precision, tokens, store, 0, processes)


def _follow(job: Job, precision: str, tokens: int, store: str) -> None:
    work = _trainer(job, precision, tokens, store, 1, 2)
    with suppress(RuntimeError):  # the first process has ended
        while True:
            work()


def _trainer(job: Job, precision: str, tokens: int, store: str, rank: int, processes: int) -> Work:
    torch.set_num_threads(2 // processes)
    model: nn.Module = Model(job)
    if processes > 1:
        os.environ["GLOO_SOCKET_IFNAME"] = "lo"
        torch.distributed.init_process_group("gloo", store, rank=rank, world_size=processes)
        model = nn.parallel.DistributedDataParallel(model, gradient_as_bucket_view=True)
    adam = torch.optim.Adam(model.parameters(), 1e-5, fused=True)
    ids = job.pairs(tokens)[:, rank::processes].astype(np.int64)
    source, previous = torch.tensor(ids[0]), torch.tensor(np.insert(ids[1, :, :-1], 0, END, axis=1))
    labels = torch.tensor(np.searchsorted(job.outputs, ids[1])).flatten()

    def work() -> int:
        with torch.autocast("cpu", torch.bfloat16, enabled=precision == "bfloat16"):
            loss = nn.functional.cross_entropy(model(source, previous), labels, label_smoothing=0.1)
        adam.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
        adam.step()
        return tokens

    return work


def matrix_products(job: Job, precision: str) -> Work:
    """Operations in one large product: what the two cores can do at best."""
    torch.set_num_threads(2)
    matrix = torch.randn(2048, 2048).to(getattr(torch, precision))
    return lambda: 2 * len(matrix @ matrix) ** 3
