"""How a text model wants its texts and its token vectors treated, from the files that sentence-transformers saves."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from suffice import Floats, InputError, Ints
from suffice_plugins.features._models import ModelFiles

# From the vectors of one text's tokens, and their places counted from 1.
POOLINGS: dict[str, Callable[[Floats, Ints], Any]] = {
    "cls": lambda tokens, places: tokens[0],
    "max": lambda tokens, places: tokens.max(axis=0),
    "mean": lambda tokens, places: tokens.mean(axis=0),
    "mean_sqrt_len_tokens": lambda tokens, places: tokens.sum(axis=0) / np.sqrt(len(tokens)),
    "weightedmean": lambda tokens, places: places @ tokens / places.sum(),
    "lasttoken": lambda tokens, places: tokens[-1],
}
# Older files have a flag for each pooling, in the same order.
_FLAGS = ("cls_token", "max_tokens", "mean_tokens", "mean_sqrt_len_tokens", "weightedmean_tokens", "lasttoken")
# The limit of all-MiniLM-L6-v2, whose ONNX copy lacks the file that says so. Any usual model can take as many.
_USUAL_TOKENS = 256
# A tokenizer without a limit stores a huge number in its place.
_NO_LIMIT = 1_000_000
# The E5 models name their prefix only in their model card, which asks for this one where vectors serve as features.
_E5 = re.compile(r"(^|-)e5-(small|base|large)(?!.*instruct)", re.IGNORECASE)
_E5_PREFIX = "query: "


@attrs.frozen
class TextRecipe:
    most_tokens: int = _USUAL_TOKENS
    poolings: tuple[str, ...] = ("mean",)
    prefix: str = ""
    pools_prefix: bool = True
    lower_case: bool = False


def text_recipe(files: ModelFiles) -> TextRecipe:
    if files.is_pinned:
        return TextRecipe()
    try:
        folders = {each["type"].rpartition(".")[2]: each["path"] for each in files.settings("modules.json", list)}
        pooling = files.settings(f"{folders.get('Pooling', '1_Pooling')}/config.json")
        own = files.settings("sentence_bert_config.json")
        config = files.settings("config.json")
        return TextRecipe(
            int(own.get("max_seq_length") or _most_tokens(files.settings("tokenizer_config.json"), config)),
            _poolings(pooling, files.name),
            _prefix(files.settings("config_sentence_transformers.json"), files.name, config.get("_name_or_path", "")),
            bool(pooling.get("include_prompt", True)),
            bool(own.get("do_lower_case")),
        )
    except InputError:
        raise
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"Cannot use the settings of the model {files.name!r} ({error!r}). Choose another.") from error


def _most_tokens(tokenizer: Mapping[str, Any], config: Mapping[str, Any]) -> int:
    # RoBERTa and its kin pad with the token 1, and count their positions from 2.
    positions = config.get("max_position_embeddings", 0) - 2 * (config.get("pad_token_id") == 1)
    limits = (tokenizer.get("model_max_length") or 0, positions)
    return min((int(limit) for limit in limits if 0 < limit < _NO_LIMIT), default=_USUAL_TOKENS)


def _poolings(pooling: Mapping[str, Any], model: str) -> tuple[str, ...]:
    flagged = [name for name, flag in zip(POOLINGS, _FLAGS, strict=True) if pooling.get(f"pooling_mode_{flag}")]
    named = pooling.get("pooling_mode") or flagged or "mean"
    names = (named,) if isinstance(named, str) else tuple(named)
    if unknown := set(names) - POOLINGS.keys():
        raise InputError(f"The model {model!r} pools by {min(unknown)!r}, which suffice lacks. Choose another.")
    return names


def _prefix(settings: Mapping[str, Any], *names: str) -> str:
    prompts = {name.casefold(): str(prompt or "") for name, prompt in (settings.get("prompts") or {}).items()}
    for name in (settings.get("default_prompt_name") or "", "classification"):
        if name.casefold() in prompts:
            return prompts[name.casefold()]
    # With a prompt for documents too, the model has never seen a bare text.
    if prompts.get("query") and (prompts.get("document") or prompts.get("passage")):
        return prompts["query"]
    return _E5_PREFIX if any(_E5.search(Path(name).name) for name in names) else ""
