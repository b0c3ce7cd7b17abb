"""A second solver for each family, by another method and with no code from the generators.

Each sees only what a pupil is given: the English question, and the marks of its picture.
"""

import math
import re
from fractions import Fraction
from itertools import pairwise, product

import networkx as nx
import numpy as np
from scipy.integrate import quad
from scipy.optimize import linprog

STEPS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}


class Problem:
    def __init__(self, chain):
        given = [step for step in chain.steps if step.part == "problem"]
        self.text = "\n".join(e.text for e in given if e.tag != "IMAGE").replace("−", "-")
        self.lines = [line for step in given if step.spec for line in step.spec["marks"]]

    def marks(self, *names):
        """(places, words, label) of each mark with one of the names."""
        found = []
        for line in self.lines:
            head, _, label = line.partition(": ")
            if (words := head.split())[0] in names:
                places = [tuple(map(float, word.split(","))) for word in words if "," in word]
                cells = [cell(word) for word in words if re.fullmatch(r"[A-Z]\d+", word)]
                found.append((places + cells, words, label))
        return found

    def board(self):
        rows = self.marks("board")[0][2].split()
        return {(x, y): sign for y, row in enumerate(rows, 1) for x, sign in enumerate(row, 1)}

    def find(self, pattern, kind=str):
        return kind(re.search(pattern, self.text)[1])

    def all(self, pattern):
        return re.findall(pattern, self.text, re.MULTILINE)


def cell(name):
    return ord(name[0]) - 64, int(name[1:])


def named(x, y):
    return f"{chr(64 + round(x))}{round(y)}"


def navigation(p):
    graph = nx.Graph(
        ((x, y), near)
        for board in [p.board()]
        for x, y in board
        for near in ((x + 1, y), (x, y + 1))
        if board[x, y] == board.get(near) == "."
    )
    path = nx.shortest_path(graph, p.marks("circle")[0][0][0], p.marks("star")[0][0][0])
    letters = {step: name[0].upper() for name, step in STEPS.items()}
    return " ".join(letters[b[0] - a[0], b[1] - a[1]] for a, b in pairwise(path))


def jigsaw(p):
    """The option under which every shape that was cut has its two halves side by side."""
    ((_, (_, columns, rows), order),) = p.marks("rearrange")
    columns, rows, came_from = int(columns), int(rows), [int(each) - 1 for each in order.split()]
    cuts = [
        [int((y + dy) * rows / 100) * columns + int((x + dx) * columns / 100) for dx, dy in nudges]
        for ((x, y),), _, _ in p.marks("circle", "diamond", "star", "square")
        for nudges in [((-1, -1), (1, 1))]
    ]
    fitting = []
    for letter, listed in p.all(r"^\((\w)\) (.*)"):
        pieces = [came_from[int(each) - 1] for each in re.findall(r"\d+", listed)]
        lies = {piece: np.array(divmod(at, columns)) for at, piece in enumerate(pieces)}
        gaps = (
            (lies[b] - lies[a], np.subtract(divmod(b, columns), divmod(a, columns)))
            for a, b in cuts
        )
        fitting += [letter] * all((now == before).all() for now, before in gaps)
    return " ".join(fitting)


def search(p):
    shapes = [
        (f"{words[3]} {words[0]}", np.array(at), int(label))
        for (at,), words, label in p.marks("circle", "square", "triangle", "star", "diamond")
    ]
    look = r"\w+ (?:circle|square|triangle|star|diamond)"
    numbers = []
    for every, kind, beside, side in p.all(
        rf"(all )?the ({look})(?: that has an? ({look}) just (?:to its )?(\w+))?"
    ):
        found = [each for each in shapes if each[0] == kind]
        if beside:
            way = np.array(STEPS[{"above": "up", "below": "down"}.get(side, side)])
            found = [each for each in found if _next_to(each[1], way, shapes) == beside]
        assert every or len(found) == 1
        numbers += [number for *_, number in found]
    return sum(numbers)


def _next_to(at, way, shapes):
    ahead = (e for e in shapes if abs((e[1] - at) @ way[::-1]) < 7 < (e[1] - at) @ way)
    return min(ahead, key=lambda each: (each[1] - at) @ way)[0]


def chart(p):
    periods = p.marks("row")[0][2].split("; ")
    values = {}
    for _, words, name in filter(lambda mark: mark[2], p.marks("dot")):
        bars = [at[1][1] for at, own, _ in p.marks("box") if words[2] in own]
        line = [y for at, own, _ in p.marks("line") if words[2] in own for _, y in at]
        values[name] = np.array(bars or line)
    question = p.text.split(". ", 1)[1]
    series = [values[each] for each in re.findall("|".join(values), question)]
    when = [periods.index(each) for each in re.findall("|".join(periods), question)]
    if len(series) == 1:
        return series[0][when[0]]
    limits = series[1][when]
    chosen = (series[0] > limits.min()) & (series[0] < (limits.max() if when[1:] else math.inf))
    if "How many" in question:
        return chosen.sum()
    if "gap" in question:
        return abs(series[2] - series[3])[chosen].max()
    return series[2][chosen].sum()


def die(p):
    """Each face's normal is turned about the edge that the die tips over."""
    normals = [(0, 0, 1), (0, 1, 0), (1, 0, 0), (0, -1, 0), (-1, 0, 0)]
    faces = dict(
        zip(map(int, p.marks("die")[0][2].split("; ")), map(np.array, normals), strict=True)
    )
    faces[21 - sum(faces)] = np.array((0, 0, -1))
    tops = []
    for (x, y), (to_x, to_y) in pairwise(p.marks("arrow")[0][0]):
        u, v = np.sign(to_y - y), np.sign(to_x - x)
        turn = np.array([[u * u, 0, v], [0, v * v, -u], [-v, u, 0]])
        for _ in range(abs(to_x - x) + abs(to_y - y)):
            faces = {number: turn @ normal for number, normal in faces.items()}
            tops.append(max(faces, key=lambda number: faces[number][2]))
    return sum(tops) if "written down" in p.text else tops[-1]


def folding(p):
    """Folds every cell forwards, and sees which land under a punch."""
    board = p.board()
    lies = {each: list(each) for each in board}
    for part, before in p.all(r"the (\w+) part is folded over along the line between \w+ (\w+)"):
        axis = part in ("top", "bottom")
        line = (int(before) if axis else ord(before) - 64) + 0.5
        for place in lies.values():
            if (place[axis] < line) == (part in ("top", "left")):
                place[axis] = 2 * line - place[axis]
    assert {tuple(each) for each in lies.values()} == {e for e in board if board[e] != "-"}
    return ", ".join(named(*each) for each in board if board[tuple(lies[each])] == "o")


def mirrors(p):
    board, ((x, y), (to_x, to_y)) = p.board(), p.marks("arrow")[0][0]
    heading = next(k for k, step in STEPS.items() if step == (2 * (to_x - x), 2 * (to_y - y)))
    turns = {
        "/": {"right": "up", "up": "right", "left": "down", "down": "left"},
        "\\": {"right": "down", "down": "right", "left": "up", "up": "left"},
    }
    while (ahead := (x + STEPS[heading][0], y + STEPS[heading][1])) in board:
        (x, y), heading = ahead, turns.get(board[ahead], {}).get(heading, heading)
    return named(x, y)


def sliding(p):
    board = p.board()
    blocks = {words[3]: at[0] for at, words, _ in p.marks("square", "circle")}
    for tilt in p.find(r"It is tilted ([a-z, ]+?)(?:, in that order)?\.").split(", "):
        for _, colour in product(range(8), blocks):
            ahead = blocks[colour][0] + STEPS[tilt][0], blocks[colour][1] + STEPS[tilt][1]
            if board.get(ahead) == "." and ahead not in blocks.values():
                blocks[colour] = ahead
    return named(*blocks[p.find(r"the (\w+) block (?:end up|afterwards)")])


def robot(p):
    ((((x, y), tip), _, _),) = p.marks("arrow")
    clockwise = [STEPS[each] for each in ("up", "right", "down", "left")]
    facing = clockwise.index((2 * (tip[0] - x), 2 * (tip[1] - y)))
    assert p.marks("dot")[0][0] == [(x, y)]
    for turn, length in p.all(r"Turn (\w+), go (\d+)"):
        facing = (facing + {"right": 1, "left": 3}[turn]) % 4
        x, y = np.add((x, y), np.multiply(clockwise[facing], int(length)))
        assert (x, y) in p.board()
    return named(x, y)


def swaps(p):
    """Follows each box backwards to the one that its ball began in."""
    letters = p.marks("row")[0][2].split("; ")
    balls = {letters[round(at[0][0])]: words[-2] for at, words, _ in p.marks("circle")}
    for a, b in reversed(p.all(r"^\d+\. (\w) and (\w)")):
        letters = [{a: b, b: a}.get(each, each) for each in letters]
    return ", ".join(balls[each] for each in letters)


def geometry(p):
    """Measures the figure, once it is found to agree with all that the question gives."""
    points = {label: complex(*at[0]) for at, _, label in p.marks("dot")}
    if "trapezoid" in p.text:
        for (a, b), length in p.all(r"(\w\w) = (\d+)"):
            assert math.isclose(abs(points[a] - points[b]), int(length))
        ring = [points[each] for each in p.find(r"trapezoid (\w+)")]
        return abs(sum((a.conjugate() * b).imag for a, b in pairwise([*ring, ring[0]]))) / 2

    def angle(name):
        if len(name) == 1:
            name = name.join(p.find(r"triangle (\w+)").replace(name, ""))
        a, vertex, b = (points[each] for each in name)
        return abs(np.angle((a - vertex) / (b - vertex), deg=True))

    assert all(abs(angle(name) - int(size)) < 0.5 for name, size in p.all(r"∠(\w+) = (\d+)"))
    return round(angle(p.all(r"∠(\w+)")[-1]))


def formula(latex, variable="x"):
    python = re.sub(r"\\dfrac\{(.*)\}\{(.*)\}", r"(\1)/(\2)", latex).replace("^", "**")
    return eval(f"lambda {variable}: " + re.sub(r"(?<=[\d)])(?=[(a-z])", "*", python))


def regions(p):
    if "area" in p.text:
        start, tops = p.find(r"x \\ge (-?\d+)", int), list(map(formula, p.all(r"y \\le (.*?)\$")))
        height = lambda x: max(0, min(top(x) for top in tops))  # noqa: E731
        return quad(height, start, start + 14, points=range(start, start + 14))[0]
    goal, *rows = (
        [formula(each, "x, y")(*unit) for unit in ((1, 0), (0, 1))]
        for each in [p.find(r"z = (.*?)\$"), *p.all(r"\) \$(.*) \\le")]
    )
    return -linprog(np.negative(goal), rows, list(map(int, p.all(r"\\le (\d+)")))).fun


def signs(p):
    system = p.all(r"\$([^$]*) (\\ge|\\le|<|>) 0\$")
    variable = re.search(r"\b[xtu]\b", system[0][0])[0]
    allowed = {"\\ge": (0, 1), "\\le": (-1, 0), "<": (-1,), ">": (1,)}
    tests = [(formula(side, variable), allowed[relation]) for side, relation in system]

    def holds(x):
        try:
            return all(((y := value(x)) > 0) - (y < 0) in wanted for value, wanted in tests)
        except ZeroDivisionError:
            return False

    written = "(-inf," * holds(-50)
    for n in range(-12, 13):
        before, at, after = holds(n - 0.25), holds(n), holds(n + 0.25)
        assert before or after or not at
        if before and not (at and after):
            written += f"{n}{']' if at else ')'} U "
        if after and not (at and before):
            written += f"{'[' if at else '('}{n},"
    return written + "inf)" * holds(50)


def probability(p):
    if "drawn at random" not in p.text:
        return _groups(p)
    bag = [colour for n, colour in p.all(r"(\d+) (\w+)") for _ in range(int(n))]
    rules = dict(p.all(r"(?:a (\w+) one|the \w+) (is (?:kept|put)[^;.]*)"))
    depth = 2 if "Two are" in p.text else 3

    def histories(bag, drawn, chance):
        if len(drawn) == depth:
            yield drawn, chance
            return
        for colour in set(bag):
            rule, rest = rules.get(colour) or rules[""], list(bag)
            rest.remove(colour)
            rest += [colour] * (
                ("put back" in rule) + ("one more" in rule) + 2 * ("two more" in rule)
            )
            yield from histories(rest, [*drawn, colour], chance * bag.count(colour) / len(bag))

    def happens(drawn):
        if found := p.all(r"exactly one of them is (\w+)"):
            return drawn.count(found[0]) == 1
        return drawn[-1] == (p.all(r"the last one is (\w+)") or drawn)[0]

    cases = [each for each in histories(bag, [], Fraction(1)) if happens(each[0])]
    whole, second = sum(chance for _, chance in cases), p.all(r"the second is (\w+)")
    return sum(c for drawn, c in cases if drawn[1] == second[0]) / whole if second else whole


def _groups(p):
    everyone, a, b, c, *both = map(int, p.all(r"\d+"))
    if "neither" in p.text:
        return (everyone - a) - (b - both[0])
    ab, ac, bc, abc = both
    if "exactly one" in p.text:
        return a + b + c - 2 * (ab + ac + bc) + 3 * abc
    return (a + b + c - ab - ac - bc + abc) - c


def forces(p):
    """Newton's law in x and y, with friction each way, keeping the way that it then moves."""
    value = dict.fromkeys(("F", "M", "sin θ"), 0.0)
    value |= {name: float(n) for name, n in p.all(r"\b(m|M|F|μ|sin θ) = (\d+(?:\.\d+)?)")}
    m, hanging, mu = value["m"], value["M"], value["μ"]
    along = np.array([math.sqrt(1 - value["sin θ"] ** 2), value["sin θ"]])
    push = value["F"] * (np.array([1, 0]) if "horizontal" in p.text else along)
    for way in (1, -1):
        contact = np.array([-along[1], along[0]]) - way * mu * along
        matrix = [*np.column_stack([m * along, -contact, -along]), (hanging, 0, 1)]
        rate, _, _ = np.linalg.solve(matrix, [*(push - (0, 10 * m)), 10 * hanging])
        if rate * way > 0:
            assert f"{'down' if way > 0 else 'up'} a fixed" not in p.text
            return abs(rate)
    return 0


def circuits(p):
    """Nodal analysis of the wires as they are drawn."""
    wires, spots = nx.Graph(), []

    def spot(place):
        near = [each for each in spots if math.dist(each, place) < 0.03]
        spots.extend([place] * (not near))
        return (near or [place])[0]

    parts = [
        (*map(spot, at), int(label.split()[-2])) for at, _, label in p.marks("battery", "resistor")
    ]
    wires.add_edges_from(pair for at, *_ in p.marks("line") for pair in pairwise(map(spot, at)))
    wires.add_nodes_from(spots)
    node = {each: k for k, joined in enumerate(nx.connected_components(wires)) for each in joined}
    laplacian = np.zeros((max(node.values()) + 1,) * 2)
    *resistors, (plus, minus, volts) = parts
    for a, b, ohms in resistors:
        ends = np.eye(len(laplacian))[node[a]] - np.eye(len(laplacian))[node[b]]
        laplacian += np.outer(ends, ends) / ohms
    fed = np.eye(len(laplacian))[node[plus]] - np.eye(len(laplacian))[node[minus]]
    ohms = fed @ np.linalg.pinv(laplacian, 1e-10) @ fed
    return volts / ohms if "current" in p.text else ohms


def lenses(p):
    """By ray transfer matrices. A lens's sign is read from its arrowheads."""
    (x, y), *image = (at[1] for at, *_ in p.marks("arrow"))
    if image:
        span, power = image[0][0] - x, -image[0][1] / y
        return span * power / (1 + power) ** 2
    system, foci = np.eye(2), [at[0][0] for at, *_ in p.marks("dot")]
    heads = [at for at, *_ in p.marks("line") if len(at) == 3][::2]
    for (barb, tip, _), near, far in zip(heads, foci[::2], foci[1::2], strict=True):
        focus = math.copysign((far - near) / 2, tip[1] - barb[1])
        system, x = np.array([[1, 0], [-1 / focus, 1]]) @ [[1, tip[0] - x], [0, 1]] @ system, tip[0]
    on = -system[0, 1] / system[1, 1]
    return f"({round(x + on, 6):g}, {round(y * (system[0, 0] + on * system[1, 0]), 6):g})"


def motion(p):
    """In steps of a twelfth of a second, at whose ends alone the velocity can pass zero."""
    stages = p.all(r"(-?\d+) m/s² for (\d+) s")
    rates = np.array([int(rate) for rate, time in stages for _ in range(12 * int(time))])
    speeds = p.find(r"is (\d+) m/s at", int) + np.cumsum(rates) / 12
    moves = (speeds - rates / 24) / 12
    if "greatest" in p.text:
        return abs(np.cumsum(moves)).max()
    return abs(moves).sum() if "travel" in p.text else speeds[-1]


def recursion(p):
    """Runs the listing."""
    import functools

    name, n = p.all(r"`(\w+)\((\d+)\)`")[0]
    scope, calls = {"functools": functools}, []
    exec(p.find(r"(?s)```python\n(.*)```"), scope)
    inner = scope[name]
    scope[name] = lambda n: calls.append(n) or inner(n)
    scope[name](int(n))
    return inner.cache_info().hits if "cache" in p.text else len(calls)


def paths(p):
    start, goal = p.all(r"from (\w) to (\w)")[0]
    edges = [(words[1], words[2], int(label)) for _, words, label in p.marks("line", "arrow")]
    graph = nx.DiGraph() if "one-way" in p.text else nx.Graph()
    graph.add_weighted_edges_from(edges)
    if graph.is_directed():
        return nx.maximum_flow_value(graph, start, goal, capacity="weight")
    if "letters" not in p.text:
        return nx.bellman_ford_path_length(graph, start, goal)
    return " ".join([*nx.all_shortest_paths(graph, start, goal, "weight", "bellman-ford")][-1])


def machines(p):
    if "Lamport" not in p.text:
        graph = nx.DiGraph({a: rest.split(", ") for a, rest in p.all(r"^(\w+) → (.*)")})
        if "single step" in p.text:
            return ", ".join(graph.predecessors("Done"))
        return ", ".join(each for each in graph if not nx.has_path(graph, each, "Done"))
    graph = nx.DiGraph()
    for log in p.all(r"^[P-S]: (.*)"):
        nx.add_path(graph, re.findall(r"[p-s]\d+", log))
    senders = {message: event for event, message in p.all(r"(\w+) sends (\w+)")}
    graph.add_edges_from((senders[message], e) for e, message in p.all(r"(\w+) receives (\w+)"))
    assert nx.is_directed_acyclic_graph(graph)
    return len(nx.ancestors(graph, p.find(r"happened before (\w+)")))


def schedules(p):
    """Lives through the project a day at a time."""
    rows = p.all(r"^(\w): (\d+) days(?:, (\d+) workers?)?(?:, after (.*))?")
    left, waits = {e[0]: int(e[1]) for e in rows}, {e[0]: re.findall("[A-Z]", e[3]) for e in rows}
    if "critical" in p.text:
        edges = [(a, b, left[b]) for b in waits for a in waits[b] or ["start"]]
        graph = nx.DiGraph()
        graph.add_weighted_edges_from(edges)
        return " ".join(nx.dag_longest_path(graph)[1:])
    crews = []
    while running := [e for e in rows if left[e[0]] and not any(left[a] for a in waits[e[0]])]:
        crews.append(sum(int(each[2] or 0) for each in running))
        left |= {each[0]: left[each[0]] - 1 for each in running}
    return max(crews) if "workers busy" in p.text else len(crews)


def solve(chain):
    """The reply, as a pupil would write it."""
    answer = globals()[chain.family](Problem(chain))
    return str(answer) if isinstance(answer, str | Fraction) else f"{round(float(answer), 6):.10g}"
