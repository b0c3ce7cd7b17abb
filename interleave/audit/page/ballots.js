// Voting on a ballot.

function vote(choice) {
  change({ choice });
  say(`${queue.at + 1}: chose ${choice + 1}`);
  advance();
}

const kind = {
  outcome: ({ choice }) => (Number.isInteger(choice) ? "voted" : null),

  enter() {
    for (const button of $$("[data-choice]", queue.shown.node)) {
      button.onclick = () => vote(Number(button.dataset.choice));
    }
  },

  paint(node, { choice }) {
    $$("[data-choice]", node).forEach((each, at) => each.setAttribute("aria-pressed", at === choice));
  },

  key(name) {
    const button = /^[1-9]$/.test(name) && $$("[data-choice]", queue.shown.node)[name - 1];
    if (button) button.click();
    return Boolean(button);
  },
};

