"""Three people work towards an error rate on the page, and one of them may walk away from an open tab."""

import itertools

from core.histories.processes import Local

PEOPLE = [None, "day", "night"]


def answers_needed(table, truth, folder, seed, is_one_idle, rate):
    """The idle one leaves at their second turn in the audit, since the row of the first may be from before it."""
    folder.mkdir()
    table.to_csv(folder / "rows.csv", index=False)
    process, turns = Local(), 0
    process.call("start", folder / "rows.csv", {"classes": sorted(set(truth)), "max_error_rate": rate, "seed": seed})
    for person in itertools.cycle(PEOPLE):
        view = process.call("view", "tab", person)
        if view["verdict"]["stop"]:
            break
        turns += person == "night" and view["verdict"]["reason"] == "audit"
        if (row := view["row"]) and not (is_one_idle and person == "night" and turns > 1):
            process.call("act", "answer", "tab", person, row=row["id"], label=truth[row["number"] - 2])
            process.call("view", "tab", person)
    process.call("stop")
    return view["answers"]
