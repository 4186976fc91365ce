"""Fits the belief about errors to the records of replays.py: python tests/benchmarks/fit_belief.py RECORDS

It writes belief.json into the package, and beside the records one belief for each fold, which has not seen that fold.
It needs PyTorch.
"""

import argparse
import collections
import datetime
import json
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from corpus import N_FOLDS
from honesty import honesty
from replays import recorded_runs, tally_of
from widening import NOT_WIDENED, least_widening, tests_of, widened, with_ranges

from suffice_plugins.auto import calibration
from suffice_plugins.auto.calibration import KNOTS, QUANTILES
from suffice_plugins.auto.evidence import KINDS, LEVELS

MEMBERS, UNITS, STEPS, BATCH = 4, 16, 2_500, 384
DECAY, JITTER = 0.1, 0.15
FEW = 2  # added to counts of errors before their logarithm is taken
MOST_MOMENTS = 40  # of one run
AUDITED = 0.3  # the share of the moments that get random rows
BETWEEN_KNOTS = torch.tensor(np.array([np.interp(LEVELS, KNOTS, each) for each in np.eye(len(KNOTS))])).float()


def with_random_rows(moment, rng):
    """As if some had been asked just now, as in an audit or before a stop."""
    n_left = moment["rows"].sum()
    size = min(int(rng.uniform(0.1, 1) * max(30, min(moment["questions"], 300))), n_left // 2)
    cells = np.r_[moment["rows"] - moment["wrong"], moment["wrong"]]
    drawn = rng.multivariate_hypergeometric(cells.astype(np.int64), size)
    right, wrong = np.split(drawn, 2)
    were_wrong, tried = np.divmod(rng.permutation(np.repeat(np.arange(len(cells)), drawn)), len(LEVELS))
    counts = moment["class_counts"]
    more = rng.multinomial(size, counts / counts.sum()) if counts.any() and moment["kind"] != "voted" else 0
    return moment | {
        "rows": moment["rows"] - right - wrong,
        "wrong": moment["wrong"] - wrong,
        "tried": np.r_[moment["tried"], tried],
        "were_wrong": np.r_[moment["were_wrong"], were_wrong],
        "class_counts": counts + more,
    }


def lessons(runs):
    """One line for each of some moments. All runs weigh about the same."""
    lines, rng = [], np.random.default_rng(0)
    for case, moments in runs:
        some = [moments[place] for place in np.sort(rng.permutation(len(moments))[:MOST_MOMENTS])]
        for moment in some * (4 if len(some) == 1 else 1):
            moment = with_random_rows(moment, rng) if rng.random() < AUDITED else moment
            tally = tally_of(moment)
            line = {"tally": tally, "facts": tally.facts(), "wrong": moment["wrong"], "weight": 1 / max(8, len(some))}
            lines.append({"case": case, "fold": case.fold, "family": case.family} | line)
    return pd.DataFrame(lines)


def rising(outputs):
    values = torch.nn.functional.pad(torch.nn.functional.softplus(outputs[..., 1:]).cumsum(-1), (1, 0))
    return outputs[..., :1] + values - values[..., values.shape[-1] // 2, None]


def loss(outputs, rows, wrong):
    """The curve is judged by each level's errors and by its sum, and the factors by the pinball loss."""
    curve, quantiles = rising(outputs[..., : len(KNOTS)]), rising(outputs[..., len(KNOTS) :])
    logits, errors = curve @ BETWEEN_KNOTS, wrong.sum(-1)
    estimate = (rows * logits.sigmoid()).sum(-1)
    by_level = (rows * torch.nn.functional.softplus(logits) - wrong * logits).sum(-1) / (
        errors + estimate.detach() + 10
    )
    misses = torch.log(errors + FEW)[..., None] - torch.log(estimate.detach()[..., None] * quantiles.exp() + FEW)
    levels = torch.tensor(QUANTILES).float()
    pinball = torch.maximum(levels * misses, (levels - 1) * misses) / torch.sqrt(4 * levels * (1 - levels))
    return 2 * by_level + 0.5 * torch.log((estimate + 5) / (errors + 5)).abs() + 2 * pinball.mean(-1)


def fitted(table):
    """Several networks with one hidden layer, whose mean is again such a network."""
    torch.manual_seed(0)
    facts = np.stack(table["facts"])
    network = {"lowest": facts.min(0), "highest": facts.max(0), "mean": facts.mean(0), "scale": facts.std(0) + 0.1}
    columns = (facts - network["mean"]) / network["scale"], [each.rows for each in table["tally"]], list(table["wrong"])
    facts, rows, wrong = (torch.tensor(np.array(each)).float() for each in columns)
    n_facts, n_outputs = facts.shape[1], len(KNOTS) + len(QUANTILES)
    inner = (torch.randn(MEMBERS, 1 + n_facts, UNITS) / n_facts**0.5).requires_grad_()
    outer = torch.zeros(MEMBERS, 1 + n_facts + UNITS, n_outputs, requires_grad=True)
    start = torch.tensor([-2.2, *[0.3] * (len(KNOTS) - 1), 0, *[-0.7] * (len(QUANTILES) - 1)])
    optimiser = torch.optim.AdamW([inner, outer], weight_decay=DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=STEPS)
    weights = torch.tensor(table["weight"].to_numpy())
    for batch in torch.multinomial(weights, STEPS * MEMBERS * BATCH, True).reshape(STEPS, MEMBERS, BATCH):
        seen = torch.nn.functional.pad(facts[batch] + JITTER * torch.randn(*batch.shape, n_facts), (1, 0), value=1)
        outputs = start + torch.cat([seen, torch.tanh(seen @ inner)], -1) @ outer
        optimiser.zero_grad()
        loss(outputs, rows[batch], wrong[batch]).mean().backward()
        optimiser.step()
        schedule.step()
    inner, outer = inner.detach().numpy(), outer.detach().numpy() / MEMBERS
    outer[0, 0] += start.numpy()
    network |= {
        "inner": np.hstack(inner),
        "outer": np.vstack([outer[:, : 1 + n_facts].sum(0), *outer[:, 1 + n_facts :]]),
    }
    return {name: numbers.astype(float).round(4) for name, numbers in network.items()} | {"widening": NOT_WIDENED}


def write(path, network, table):
    runs = table.drop_duplicates("case")
    provenance = {
        "script": "tests/benchmarks/fit_belief.py",
        "date": str(datetime.date.today()),
        "moments": len(table),
        "runs": dict(collections.Counter(runs["family"])),
        "sources": sorted({case.source for case in runs["case"]}),
    }
    lines = (f"{json.dumps(name)}: {json.dumps(np.array(each).tolist())}" for name, each in network.items())
    numbers = ",\n".join(lines).replace(", ", ",")
    path.write_text(f'{{"provenance": {json.dumps(provenance)},\n"network": {{\n{numbers}}}}}\n', encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=Path)
    folder = parser.parse_args().records
    torch.set_num_threads(1)
    runs = list(recorded_runs(folder))
    table = lessons(runs)
    networks = [fitted(table[table["fold"] != fold]) for fold in range(N_FOLDS)]
    tests = pd.DataFrame([line for case, moments in runs for line in tests_of(case, moments, networks[case.fold])])
    tests = with_ranges(tests)
    widenings = [least_widening(tests[tests["fold"] != fold]) for fold in range(N_FOLDS)]
    for fold, network in enumerate(networks):
        write(folder / f"belief-{fold}.json", network | {"widening": widenings[fold]}, table[table["fold"] != fold])
    widening = least_widening(tests)
    write(Path(calibration.__file__).with_name("belief.json"), fitted(table) | {"widening": widening}, table)
    print(pd.DataFrame(widening, KINDS, ["widening below", "above"]), "On folds that were left out:", sep="\n\n")
    tests = pd.concat(widened(part, widenings[fold]) for fold, part in tests.groupby("fold"))
    for keys in (["family", "kind", "at"], ["at"]):
        print(tests.groupby(keys).apply(honesty).round(2).to_string())


if __name__ == "__main__":
    main()
