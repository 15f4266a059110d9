"""Fits the multilingual model's bars for lasting messages, and scores them on unseen files."""

import os

import numpy as np

from bywhom.base.settings import MULTILINGUAL, Settings
from bywhom.core.claims import lasting
from bywhom.nlp.models import Models
from evals import labelled
from evals.corpora import LANGUAGES_FITTING, folder_of
from evals.outside import lines_of
from evals.weights import write_weights

# Each bar lets this share of the passing messages through, as the English ones do.
_PASSING_KEPT = {"messages": 0.06, "documents": 0.02}


def shares(rows: list[dict], models: Models) -> tuple[np.ndarray, np.ndarray]:
    """The model's shares for the rows that are lasting, and for the others."""
    found = np.array(list(map(lasting.lasting_share, models.entailer().kinds([row["text"] for row in rows]))))
    is_lasting = np.array([row["label"] in lasting.LASTING for row in rows])
    return found[is_lasting], found[~is_lasting]


if __name__ == "__main__":
    os.environ["BYWHOM_LANGUAGE"] = MULTILINGUAL
    models = Models(Settings())
    _, passing = shares(list(labelled.rows("messages", "fitting", True)), models)
    # No words rule out the plain cases first, so the bars must also stop everyday chat, nearly all of which passes.
    chats = (path for name in LANGUAGES_FITTING for path in sorted(folder_of(name).glob("*.jsonl")))
    _, chat = shares([{**row, "label": "chat"} for path in chats for row in lines_of(path)], models)
    bars = {
        place: round(max(float(np.quantile(scores, 1 - share)) for scores in (passing, chat)), 4)
        for place, share in _PASSING_KEPT.items()
    }
    write_weights(models.own_weights(lasting.BARS), {place: {"model": bar} for place, bar in bars.items()})
    for name in labelled.held_out("messages", True):
        wanted, passing = shares(labelled.rows_of("messages", name, True), models)
        kept = (f"{sum(one >= bars['messages'])} of {len(one)}" for one in (wanted, passing))
        print(f"{name}: keeps", " lasting, and ".join(kept), "passing")
