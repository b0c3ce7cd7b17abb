"""A block on a slope, pushed or tied over a pulley. Its forces are drawn and resolved."""

from sources.tasks.script import Script, Solved, mark, num, view

_SLOPES = (0.8 + 0.6j, 0.8 + 0.6j, 0.6 + 0.8j)
_CHECK = {"rule": "numbers", "within": 0.011}


def make(s: Script) -> Solved:
    rng = s.rng
    kind = s.by_level("floor", rng.choice(("slide", "pull")), "push", "pulley", "either")
    while True:
        up = 1 + 0j if kind == "floor" else rng.choice(_SLOPES)
        mass, mu = rng.randint(2, 20), rng.randint(1, 10) / 20
        pull = {
            "slide": 0,
            "pulley": 10 * rng.randint(2, 25),
            "either": 10 * rng.randint(1, 25),
        }.get(kind, 5 * rng.randint(2, 60))
        along, into = 10 * mass * up.imag, 10 * mass * up.real
        normal = into + pull * up.imag * (kind == "push")
        drive = pull * (up.real if kind == "push" else 1) - along
        moved = mass + pull / 10 * (kind in ("pulley", "either"))
        rate = (abs(drive) - mu * normal) / moved
        if 0.3 < rate < 9 and (drive > 0 or kind in ("slide", "either")):
            break
    body = s.t(
        *rng.choice((("block", "木块"), ("crate", "木箱"), ("box", "箱子"), ("sledge", "滑块")))
    )
    _pose(s, kind, body, mass, mu, pull, up)
    _setup(s, kind, body, mass, pull, up)
    friction, way = mu * normal, 1 if drive > 0 else -1
    rub = f"f = μN = {mu} × {num(normal)} = {num(friction)} N"
    if kind == "floor":
        s.say(
            "The pull and the friction are horizontal, and the weight and the normal force N are "
            "vertical.",
            "拉力和摩擦力沿水平方向，重力和支持力N沿竖直方向。",
        )
        s.decide(
            "«No force is at a slant, so nothing has to be resolved|Each force already lies "
            "along an axis», and «I need no free-body diagram|a diagram would add nothing».",
            "«没有斜向的力，不需要分解|各力本来就在两个坐标方向上»，"
            "«不必画受力图|受力图可以省去»。",
        )
        s.say(f"N = mg = {num(normal)} N, so {rub}.", f"N = mg = {num(normal)} N，所以{rub}。")
    else:
        picture = _diagram(s, kind, body, up, way)
        down, inward = (
            f"{10 * mass} × {part} = {num(10 * mass * part)} N" for part in (up.imag, up.real)
        )
        s.say(
            f"So the weight pulls with {down} down the slope, and presses with {inward} into it.",
            f"所以重力沿斜面向下的分力是{down}，压向斜面的分力是{inward}。",
        )
        if kind == "push":
            _resolve_push(s, picture, up)
            balance = (
                f"N = mg cos θ + F sin θ = {num(into)} + {num(normal - into)} = {num(normal)} N"
            )
            s.say(
                f"The push also presses the {body} into the slope, "
                f"so the normal force is {balance}, and {rub}.",
                f"可见推力还把{body}压向斜面，支持力{balance}，{rub}。",
            )
        else:
            s.say(
                "Across the slope only the normal force N opposes mg cos θ, "
                f"so the two are equal, and sliding friction is {rub}.",
                f"垂直斜面方向只有支持力N与mg cos θ平衡，两者相等，滑动摩擦力{rub}。",
            )
        if kind == "either":
            _find_way(s, body, pull, along, friction)
        s.decide(
            "«Every force along the slope is now known in direction|I know which way each force "
            "points», so «the rest is algebra|I can finish without drawing more».",
            "«沿斜面各力的方向都清楚了|各力的方向都已确定»，«剩下的是列式计算|不必再画»。",
        )
    gain = num(pull * (up.real if kind == "push" else 1))
    terms = ([gain, num(along)] if way > 0 else [num(along), gain])[
        : 1 + (kind not in ("floor", "slide"))
    ]
    laws = {
        "floor": "F − f",
        "slide": "mg sin θ − f",
        "pull": "F − mg sin θ − f",
        "push": "F cos θ − mg sin θ − f",
    }
    law = laws.get(kind) or ("Mg − mg sin θ − f" if way > 0 else "mg sin θ − Mg − f")
    if kind not in laws:
        own = "T − mg sin θ − f = ma" if way > 0 else "mg sin θ − T − f = ma"
        hanging = "Mg − T = Ma" if way > 0 else "T − Mg = Ma"
        s.say(
            f"For the {body}, {own}, and for the hanging mass, {hanging}. Adding them removes T.",
            f"对{body}有{own}，对悬挂的重物有{hanging}，两式相加消去T。",
        )
    answer = num(round(rate + 1e-9, 2))
    equals = "=" if abs(float(answer) - rate) < 1e-7 else "≈"
    working = (
        f"a = ({law}) / {'m' if kind in laws else '(m + M)'} = "
        f"({' − '.join([*terms, num(friction)])}) / {num(moved)} {equals} {answer} m/s²"
    )
    s.say(f"«Along the motion,|So» {working}.", f"«沿运动方向，|于是»{working}。")
    return Solved(
        {"kind": kind, "mass": mass, "mu": mu, "force": pull, "sine": up.imag},
        f"{answer} m/s²",
        _CHECK,
    )


def _pose(s: Script, kind: str, body: str, mass: int, mu: float, pull: int, up: complex) -> None:
    slope = s.t(
        f"a fixed «slope|ramp|incline» at angle θ, with sin θ = {up.imag} and cos θ = {up.real}",
        f"倾角为θ的固定斜面（sin θ = {up.imag}，cos θ = {up.real}）",
    )
    subject = s.t(f"A {body} of mass m = {mass} kg", f"质量m = {mass} kg的{body}")
    rope = s.t(
        "A light rope runs from it up along the slope, over a smooth pulley, "
        f"to a hanging mass M = {pull // 10} kg.",
        f"它通过平行于斜面的轻绳，绕过顶端的光滑滑轮，与悬挂的重物（M = {pull // 10} kg）相连。",
    )
    s.ask(
        *{
            "floor": (
                f"{subject} is on a level floor in a «workshop|warehouse|yard». "
                f"A «worker|winch» pulls it with a steady horizontal force F = {pull} N, "
                "and it slides the way that it is pulled.",
                f"{subject}放在«车间|仓库|院子»的水平地面上，«工人|绞盘»用F = {pull} "
                "N的水平恒力拉它，它沿拉力的方向滑动。",
            ),
            "slide": (f"{subject} is sliding down {slope}.", f"{subject}沿{slope}下滑。"),
            "pull": (
                f"{subject} is pulled up {slope}, by a force F = {pull} N parallel to the surface.",
                f"{subject}在平行于斜面的拉力F = {pull} N作用下，沿{slope}向上滑动。",
            ),
            "push": (
                f"{subject} is pushed up {slope}, by a horizontal force F = {pull} N.",
                f"{subject}在水平推力F = {pull} N作用下，沿{slope}向上滑动。",
            ),
            "pulley": (
                f"{subject} is sliding up {slope}. {rope}",
                f"{subject}正沿{slope}向上滑动。{rope}",
            ),
            "either": (
                f"{subject} is held on {slope}. {rope} It is then let go.",
                f"{subject}被按在{slope}上。{rope}现由静止释放。",
            ),
        }[kind]
    )
    both = s.t(", static and kinetic alike,", "（最大静摩擦力等于滑动摩擦力）") * (kind == "either")
    s.ask(
        f"The coefficient of friction{both} is μ = {mu}. «Taking|With» g = 10 m/s², "
        "«find|work out» the size of its acceleration, to at most two decimals.",
        f"动摩擦因数μ = {mu}{both}，g取10 m/s²。求它的加速度大小，最多保留两位小数。",
    )


def _block(centre: complex, up: complex, half: float) -> list[complex]:
    return [centre + up * half * each for each in (1 + 0.7j, -1 + 0.7j, -1 - 0.7j, 1 - 0.7j)]


def _setup(s: Script, kind: str, body: str, mass: int, pull: int, up: complex) -> None:
    top, centre, colour = (
        6 * up,
        up * (3 + 0.42j),
        s.rng.choice(("orange", "blue", "green", "brown")),
    )
    marks = [
        view([0j, top + 1.2 + 0.9j, -0.3j], 0.7, 62),
        mark("line", -0.4 + 0j, top.real + 1.1 + 0j),
        mark("polygon", *_block(centre, up, 0.6), colour, "tint small", text=f"{mass} kg"),
    ]
    told = s.t(f"The {mass} kg {body} on a level floor.", f"{mass} kg的{body}在水平地面上。")
    if up.imag:
        marks += [
            mark("polygon", 0j, top, complex(top.real), "grey tint"),
            mark("angle", 1 + 0j, 0j, top, 34, text="θ"),
        ]
        told = s.t(
            f"The {mass} kg {body} on a slope that rises to the right at angle θ.",
            f"{mass} kg的{body}在向右升高的斜面上，倾角标为θ。",
        )
    if kind in ("floor", "pull"):
        marks.append(mark("arrow", centre + 0.6 * up, centre + 2.2 * up, "red tip", text="F"))
        told += s.t(
            " An arrow F leads from it along the surface, to the right.",
            "箭头F从它出发，沿接触面指向右方。",
        )
    elif kind == "push":
        marks.append(mark("arrow", centre - 2.3, centre - 0.72, "red above", text="F"))
        told += s.t(" A horizontal arrow F pushes on it from the left.", "水平箭头F从左侧推它。")
    elif kind != "slide":
        wheel = top + 0.55 * up
        marks += [
            mark("line", top, wheel),
            mark("circle", wheel, 0.42),
            mark("line", centre + 0.6 * up, wheel + 0.42j * up),
            mark("line", wheel + 0.42, wheel + 0.42 - 1.7j),
        ]
        marks.append(
            mark(
                "box",
                wheel - 0.08 - 1.7j,
                wheel + 0.92 - 2.5j,
                "purple tint small",
                text=f"{pull // 10} kg",
            )
        )
        told += s.t(
            f" A rope runs from it over a pulley at the top, and down to a hanging {pull // 10} "
            "kg mass.",
            f"绳子从它绕过顶端的滑轮，下面挂着{pull // 10} kg的重物。",
        )
    s.show(marks, told, told)


def _diagram(s: Script, kind: str, body: str, up: complex, way: int) -> int:
    s.say(
        f"The {body} stays on the surface, so I'll work along the slope and across it.",
        f"{body}不离开斜面，所以沿斜面和垂直斜面两个方向来分析。",
    )
    s.decide(
        "«The weight is at a slant to both of those directions|I could easily swap the sine and "
        "the cosine, or miss a force», so I'll draw «a free-body diagram|the forces» and resolve "
        "the weight.",
        "«重力与这两个方向都不重合|正弦和余弦容易弄反，力也容易漏»，"
        "«画出受力图|作受力分析图»并分解重力。",
    )
    weight, down, inward = -3j, -3 * up.imag * up, -3j * up.real * up
    marks = [
        view([-3.6 - 3.3j, 3.8 + 2.9j], 0.5, 62),
        mark("line", up * (-3.4 - 0.3j), up * (3.4 - 0.3j), "grey thin"),
        mark("polygon", *_block(0j, up, 0.42), "grey tint"),
    ]
    marks += [
        mark("line", down, weight, inward, "grey thin dashed"),
        mark("arrow", 0j, weight, "tip", text="mg"),
        mark("arrow", 0j, 2.2j * up, "green tip", text="N"),
    ]
    marks += [
        mark("arrow", 0j, end, "blue dashed tip", text=f"mg {part} θ")
        for end, part in ((down, "sin"), (inward, "cos"))
    ]
    marks.append(mark("angle", weight, 0j, inward, 52, text="θ"))
    forces = [s.t("mg straight down", "mg竖直向下"), s.t("N out of the slope", "N垂直斜面向上")]
    if kind != "slide":
        name = "F" if kind in ("pull", "push") else "T"
        marks.append(
            mark("arrow", 0j, 3 + 0j if kind == "push" else 2.9 * up, "red tip", text=name)
        )
        called = s.t("the tension T", "绳的拉力T") if name == "T" else name
        forces.append(
            s.t("F level to the right", "F水平向右")
            if kind == "push"
            else s.t(f"{called} up the slope", f"{called}沿斜面向上")
        )
    if kind != "either":
        marks.append(_friction(up, way))
        forces.append(
            s.t(
                f"friction f {'down' if way > 0 else 'up'} the slope",
                f"摩擦力f沿斜面向{'下' if way > 0 else '上'}",
            )
        )
    later = s.t(" Friction is not in yet.", "摩擦力暂未计入。") * (kind == "either")
    return s.draw(
        marks,
        f"‹A free-body diagram, not to scale|The forces›: {s.series(forces)}. "
        "The angle θ lies between mg and the direction into the slope. "
        "‹Dashed blue arrows show the|The› weight's parts‹:|"
        f" are› mg cos θ into the slope and mg sin θ down it.{later}",
        f"‹受力示意图（不按比例）|受力›：{s.series(forces)}。mg与垂直斜面向下的方向成θ角，"
        "‹蓝色虚线箭头是|›它的两个分力‹：|是›垂直斜面向下的mg cos θ和沿斜面向下的mg sin θ。"
        f"{later}",
    )


def _friction(up: complex, way: int) -> str:
    return mark(
        "arrow", up * (0.2j - 0.42 * way), up * (0.2j - 1.5 * way), "orange above", text="f"
    )


def _resolve_push(s: Script, picture: int, up: complex) -> None:
    s.say("F is horizontal, so it is at a slant to the slope too.", "F是水平的，相对斜面也是斜的。")
    s.decide(
        "«I need to see whether it presses in or lifts off|Its part across the slope will change "
        "N, and I need its direction», so I'll resolve F on the same diagram.",
        "«要看清它是压向斜面还是抬离斜面|它垂直斜面的分力会改变N，得弄清方向»，在同一张图上分解F。",
    )
    along = 3 * up.real * up
    s.draw(
        [
            mark("arrow", 0j, along, "purple dashed tip", text="F cos θ"),
            mark("arrow", along, 3 + 0j, "purple dashed", text="F sin θ"),
        ],
        "‹Two dashed purple arrows are added, head to tail|F has two parts›: "
        "F cos θ up the slope, and F sin θ into it.",
        "‹添上首尾相接的两个紫色虚线箭头|F的两个分力›：沿斜面向上的F cos θ，"
        "和垂直指向斜面的F sin θ。",
        on=picture,
    )


def _find_way(s: Script, body: str, pull: int, along: float, friction: float) -> None:
    way, gap = (1 if pull > along else -1), num(abs(pull - along))
    en, zh = ("up", "上") if way > 0 else ("down", "下")
    s.say(
        f"I don't know yet which way friction acts. If nothing moved, T would be Mg = {pull} N, "
        f"against mg sin θ = {num(along)} N. The difference, {gap} N {en} the slope, "
        f"is more than the {num(friction)} N that friction can hold, so the {body} slides {en}, "
        "and friction acts the other way.",
        f"摩擦力的方向还不知道。假设不动，则T = Mg = {pull} N，而mg sin θ = {num(along)} N，"
        f"合起来是沿斜面向{zh}的{gap} N，超过了摩擦力的上限{num(friction)} N，所以{body}向{zh}滑，"
        "摩擦力与此反向。",
    )
