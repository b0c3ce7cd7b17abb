"""Takes out of the training prompts whatever a test prompt has too."""

from collections.abc import Sequence

from schemas.game import Omission
from schemas.humour import plain
from sources.oogiri.grouping import Prompt
from sources.oogiri.likeness import alike


def hold_out(prompts: Sequence[Prompt], tests: Sequence[Prompt]) -> None:
    """A twin is omitted, not moved to the test split: that stays a function of the prompt alone."""
    training = [each for each in prompts if not each.is_test]
    keys = {test.key: test for test in tests}
    # Under a picture, a question such as "Add a caption" says nothing of which prompt it is.
    questions = {plain(test.question): test for test in tests if not test.needs_picture}
    pictures = {test.fingerprint: test for test in tests if test.fingerprint}
    twins = alike({each.fingerprint for each in training if each.fingerprint}, pictures)
    texts = {plain(row.answer): test for test in tests for row in test.group.rows} | questions

    twin_keys: dict[str, Prompt] = {}
    for each in training:
        twin = keys.get(each.key) or pictures.get(twins.get(each.fingerprint or b"", b""))
        if twin := twin or (texts.get(plain(each.question)) if each.question else None):
            twin_keys[each.key] = twin
    for each in training:
        # By key, so that a twin's translations go with it.
        if twin := twin_keys.get(each.key):
            each.omit("test-prompt", f"its picture or question is that of test prompt {twin.name}")
        kept = []
        for answer in each.answers:
            if test := texts.get(plain(answer.text)):
                reason = f"test prompt {test.name} has this text too: {answer.text[:80]}"
                each.omitted.append(Omission(cause="test-answer", reason=reason))
            else:
                kept.append(answer)
        each.answers = kept
