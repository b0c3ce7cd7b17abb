"""Each family is a module with `make(script) -> Solved`. At level 1 it solves in words."""

FAMILIES = (
    "navigation", "jigsaw", "search", "chart",
    "die", "folding", "mirrors", "sliding",
    "geometry", "regions", "signs", "probability",
    "forces", "circuits", "lenses", "motion",
    "recursion", "paths", "machines", "schedules",
    "robot", "swaps",
)  # fmt: skip
TAKE_PHOTOS = ("jigsaw", "search")
