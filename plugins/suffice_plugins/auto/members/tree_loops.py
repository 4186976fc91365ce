"""Decision trees as compiled loops. On a few hundred labels, scikit-learn's spend most of their time on set-up.

`columns` are the points transposed. A row goes left if its value is at most the threshold.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from suffice import Floats, Ints
from suffice_plugins._numerics.compiling import compiled
from suffice_plugins._numerics.spaces import Singles

# For each node: its column, its threshold, and its left child, which the right one follows. Then each leaf's values.
# A leaf has -1 minus its number in place of a child.
Tree: TypeAlias = tuple[NDArray[np.int32], Singles, NDArray[np.int32], Singles]

_Rows = NDArray[np.uint32]
_SAME = 1e-7  # values that are closer than this differ only by rounding


@compiled
def add_values(tree: Tree, points: Singles, totals: Singles) -> None:
    """Adds the values of each point's leaf to its row of `totals`."""
    column, threshold, child, values = tree
    for row in range(len(points)):
        node = np.uint32(0)  # unsigned, it needs no check for counting from the end
        while child[node] >= 0:
            node = np.uint32(child[node] + (points[row, np.uint32(column[node])] > threshold[node]))
        leaf = np.uint32(-1 - child[node])
        for output in range(values.shape[1]):
            totals[row, output] += values[leaf, output]


@compiled
def random_tree(columns: Singles, answers: Ints, targets: Floats, tried: int, seed: int, uses: Floats) -> Tree:
    """Geurts et al. (2006): each node takes the best of `tried` random cuts, until its rows have one answer.

    A leaf holds its mean target. The fall in Gini impurity is added to each column's `uses`.
    """
    np.random.seed(seed)
    width, n_rows = columns.shape
    n_classes = targets.shape[1]
    column = np.zeros(2 * n_rows, np.int32)
    child = np.zeros(2 * n_rows, np.int32)
    threshold = np.zeros(2 * n_rows, np.float32)
    values = np.zeros((n_rows, n_classes), np.float32)
    rows = np.arange(n_rows).astype(np.uint32)
    drawn = np.arange(width)
    spans = np.zeros((2 * n_rows, 2), np.intp)
    counts = np.zeros(n_classes, np.intp)
    left = np.zeros(n_classes, np.intp)
    spans[0, 1] = n_rows
    node = 0
    n_nodes = 1
    n_leaves = 0
    while node < n_nodes:
        own = rows[spans[node, 0] : spans[node, 1]]
        counts[:] = 0
        for row in own:
            counts[answers[row]] += 1
        best = 0.0
        for turn in range(width if counts[answers[own[0]]] < len(own) else 0):
            if turn >= tried and best > 0:
                break
            other = np.random.randint(turn, width)
            drawn[turn], drawn[other] = drawn[other], drawn[turn]
            cut, purity = _random_cut(columns[drawn[turn]], own, answers, counts, left)
            if purity > best:
                best = purity
                column[node] = drawn[turn]
                threshold[node] = cut
        if best > 0:
            uses[column[node]] += best - _purity(counts, len(own))
            middle = spans[node, 0] + _partition(own, columns[column[node]], threshold[node])
            spans[n_nodes, 0] = spans[node, 0]
            spans[n_nodes, 1] = middle
            spans[n_nodes + 1, 0], spans[n_nodes + 1, 1] = middle, spans[node, 1]
            child[node] = n_nodes
            n_nodes = n_nodes + 2
        else:
            for row in own:
                for code in range(n_classes):
                    values[n_leaves, code] += targets[row, code] / len(own)
            child[node] = -1 - n_leaves
            n_leaves = n_leaves + 1
        node += 1
    return column[:n_nodes].copy(), threshold[:n_nodes].copy(), child[:n_nodes].copy(), values[:n_leaves].copy()


@compiled
def _random_cut(cells: Singles, rows: _Rows, answers: Ints, counts: Ints, left: Ints) -> tuple[np.float32, float]:
    """A threshold, and the purity of the two sides. That is 0 if the rows do not differ here."""
    low = high = cells[rows[0]]
    for row in rows:
        low = min(low, cells[row])
        high = max(high, cells[row])
    if high <= low + _SAME:
        return low, 0.0
    cut = np.float32(low + np.random.random() * (high - low))
    cut = cut if cut < high else low
    n_left = 0
    left[:] = 0
    for row in rows:
        left[np.uint32(answers[row])] += cells[row] <= cut
    on_left = on_right = 0
    for code in range(len(counts)):
        n_left += left[code]
        on_left += left[code] ** 2
        on_right += (counts[code] - left[code]) ** 2
    return cut, on_left / n_left + on_right / (len(rows) - n_left)


@compiled
def _purity(counts: Ints, n_rows: int) -> float:
    squares = 0
    for count in counts:
        squares += count**2
    return squares / n_rows


@compiled
def _partition(rows: _Rows, cells: Singles, cut: np.float32) -> int:
    """Moves the rows that go left to the front, and counts them."""
    n_left = 0
    for place in range(len(rows)):
        if cells[rows[place]] <= cut:
            rows[place], rows[n_left] = rows[n_left], rows[place]
            n_left += 1
    return n_left


@compiled
def best_cuts(
    columns: Singles, orders: _Rows, misses: Floats, node_of: Ints, is_tried: NDArray[np.bool_]
) -> tuple[NDArray[np.int32], Singles]:
    """One level of a tree: each node's cut of least squared `misses`, among the columns that `is_tried` gives it.

    `orders` sorts each column. `node_of` is updated to the next level. A node without a cut sends all its rows left.
    """
    n_nodes = len(is_tried)
    n_outputs = misses.shape[1]
    column = np.zeros(n_nodes, np.int32)
    threshold = np.full(n_nodes, np.inf, np.float32)
    totals = np.zeros((n_nodes, n_outputs))
    sizes = np.zeros(n_nodes)
    best = np.zeros(n_nodes)
    for row in range(len(misses)):
        sizes[node_of[row]] += 1
        for output in range(n_outputs):
            totals[node_of[row], output] += misses[row, output]
    for place in range(len(columns)):
        left = np.zeros((n_nodes, n_outputs))
        n_left = np.zeros(n_nodes)
        last = np.zeros(n_nodes, np.float32)
        for row in orders[place]:
            node = np.uint32(node_of[row])
            cell = columns[place, row]
            if not is_tried[node, place]:
                continue
            if n_left[node] and cell > last[node] + _SAME:
                share = n_left[node] / sizes[node]
                gap = 0.0
                for output in range(n_outputs):
                    gap += (left[node, output] - share * totals[node, output]) ** 2
                if gap > (best[node] + _SAME**2) * n_left[node] * (1 - share):
                    best[node] = gap / (n_left[node] * (1 - share))
                    column[node] = place
                    middle = np.float32((last[node] + cell) / 2)
                    threshold[node] = middle if middle < cell else last[node]
            n_left[node] = n_left[node] + 1
            last[node] = cell
            for output in range(n_outputs):
                left[node, output] += misses[row, output]
    for row in range(len(misses)):
        node = node_of[row]
        node_of[row] = 2 * node + (columns[column[node], row] > threshold[node])
    return column, threshold


def summed(trees: list[Tree], points: Singles) -> Singles:
    points, totals = np.ascontiguousarray(points), np.zeros((len(points), trees[0][3].shape[1]), np.float32)
    for tree in trees:
        add_values(tree, points, totals)
    return totals
