"""`--semantic`: a small model, run on this machine, that judges how well a passage answers a question."""

import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from aget.errors import AgetError, Code

if TYPE_CHECKING:
    from aget.reading.search.semantic.model import RelevanceModel

_LIBRARIES = ("huggingface_hub", "numpy", "onnx", "onnxruntime", "safetensors", "tokenizers")
# Each library reads its switch as it is imported, and would otherwise report to its maker.
_NO_TELEMETRY = {"ORT_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}


def prepare() -> Path:
    """Download and convert the model if need be. No page decides what that costs, so it has no deadline."""
    if not all(map(find_spec, _LIBRARIES)):
        raise AgetError(
            Code.BACKEND_UNAVAILABLE, "--semantic needs aget's semantic extra.", _how_to_install()
        )
    os.environ.update(_NO_TELEMETRY)
    from aget.reading.search.semantic.preparation import prepared_folder

    return prepared_folder()


@cache
def loaded_model() -> "RelevanceModel":
    """For a page worker."""
    folder = prepare()
    from aget.reading.search.semantic.model import RelevanceModel

    return RelevanceModel(folder)


def _how_to_install() -> str:
    """By the libraries' own names, which works wherever aget itself came from."""
    import shlex
    import sys
    from importlib.metadata import requires

    wanted = [
        each.partition(";")[0].strip()
        for each in requires("aget-cli") or ()
        if '"semantic"' in each and "aget" not in each
    ]
    installer = (
        ["pipx", "inject", "aget-cli"] if "pipx" in sys.prefix else [sys.executable, "-m", "pip", "install"]
    )
    return f"Install the libraries of aget-cli[semantic]: {shlex.join([*installer, *wanted])}"
