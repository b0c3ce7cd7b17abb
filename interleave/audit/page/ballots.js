// Voting on a ballot.

function vote(choice) {
  if (!isSeen()) return;
  change({ choice });
  say(`${queue.at + 1}: chose ${choice + 1}`);
  advance();
}

const kind = {
  outcome: ({ choice }) => (Number.isInteger(choice) ? "voted" : null),
  inWords: ({ choice }) => (Number.isInteger(choice) ? `choice ${choice + 1}` : "no vote"),
  differs: (one, other) => (one.choice ?? null) !== (other.choice ?? null),
  merged: (current, before, after) => after,
  judges: (name) => /^[0-9]$/.test(name),
  isTyping: () => false,
  leave() {},

  enter() {
    for (const button of $$("[data-choice]", queue.shown.node)) {
      button.onclick = ({ detail }) => detail < 2 && vote(Number(button.dataset.choice));
    }
  },

  paint(node, { choice }) {
    $$("[data-choice]", node).forEach((each, at) => each.setAttribute("aria-pressed", at === choice));
  },

  key(name) {
    const button = /^[1-9]$/.test(name) && $$("[data-choice]:has(kbd)", queue.shown.node)[name - 1];
    if (button) button.click();
    return Boolean(button);
  },
};

