"""Turning text into vectors with a small local model. Needs the `semantic` extra."""

import os
from functools import cache
from typing import Any

import numpy
import onnxruntime
from tokenizers import Tokenizer

from hitherto.config import MODEL_TOKENIZER, MODEL_WEIGHTS
from hitherto.errors import HithertoError

MODEL = "Xenova/all-MiniLM-L6-v2"
BATCH = 16


def download(from_network: bool) -> str:
    """The folder that holds the model, fetched from Hugging Face unless it is in its cache."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.utils import disable_progress_bars

    disable_progress_bars()
    for name in (MODEL_WEIGHTS, MODEL_TOKENIZER):
        cached = try_to_load_from_cache(MODEL, name)
        if not isinstance(cached, str) and not from_network:
            return ""
        path = cached if isinstance(cached, str) else hf_hub_download(MODEL, name)
    return os.path.dirname(path)


def embed(folder: str, texts: list[str]) -> Any:
    """A row of unit length for each text."""
    tokenizer, session = load(folder)
    wanted = {given.name for given in session.get_inputs()}
    order = sorted(range(len(texts)), key=lambda i: len(texts[i]))  # so that little is padding
    parts = []
    for start in range(0, len(texts), BATCH):
        encoded = tokenizer.encode_batch([texts[i] for i in order[start : start + BATCH]])
        ids = numpy.array([one.ids for one in encoded], dtype=numpy.int64)
        mask = numpy.array([one.attention_mask for one in encoded], dtype=numpy.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0}
        tokens = session.run(None, {name: inputs[name] for name in wanted})[0]
        pooled = (tokens * mask[..., None]).sum(axis=1)
        parts.append(pooled / numpy.linalg.norm(pooled, axis=1, keepdims=True))
    return numpy.concatenate(parts)[numpy.argsort(order)].astype(numpy.float32)


@cache
def load(folder: str) -> tuple[Any, Any]:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 2  # it runs beside the user's own work
    options.log_severity_level = 3
    try:
        tokenizer = Tokenizer.from_file(os.path.join(folder, MODEL_TOKENIZER))
        weights = os.path.join(folder, MODEL_WEIGHTS)
        session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
    except Exception as error:  # the libraries raise plain ones
        raise HithertoError(f"the model in {folder} cannot be loaded ({error})") from None
    tokenizer.enable_truncation(256)
    tokenizer.enable_padding()
    return tokenizer, session
