"""Builds CNXML for tests."""


def maths(*tokens):
    tags = ["mn" if each.isdigit() else "mi" if each.isalpha() else "mo" for each in tokens]
    inner = "".join(f"<m:{tag}>{each}</m:{tag}>" for tag, each in zip(tags, tokens, strict=True))
    return f"<m:math>{inner}</m:math>"


def para(text):
    return f"<para>{text}</para>"


def media(alt, src="../../media/a.png"):
    return f'<media alt="{alt}"><image src="{src}"/></media>'


def figure(name, alt="A graph of a line.", caption=""):
    return f'<figure id="{name}">{media(alt)}<caption>{caption}</caption></figure>'


def table(*rows, attributes='class="unstyled"'):
    body = "".join(f"<row>{''.join(f'<entry>{x}</entry>' for x in row)}</row>" for row in rows)
    return f"<table {attributes}><tgroup><tbody>{body}</tbody></tgroup></table>"


def exercise(problem, solution="7"):
    solved = f"<solution>{para(solution)}</solution>" if solution else ""
    return f"<exercise><problem>{para(problem)}</problem>{solved}</exercise>"


def exercises(*content):
    return f'<section class="section-exercises">{"".join(content)}</section>'


def texts(document, part):
    return [block.text for block in document.blocks if block.part == part]
