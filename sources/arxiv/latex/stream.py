"""The tokens still to be read, and the ways in which TeX reads arguments from them."""

import re

from sources.arxiv.latex.lexer import NOT_TEXT

_AMOUNT = r"[-+\s]*(?:\d+[.,]?\d*|\.\d+)\s*(?:true)?(?:pt|mm|cm|em|ex|in|mu|bp|sp|pc|fil+)?"
_LENGTH = re.compile(
    rf"\s*=?(?:{_AMOUNT})?(?:\s*(?:width|height|depth|plus|minus){_AMOUNT})*(?:\s*-$)?\s?"
)
_REGISTER = re.compile(r"\\(?:\w*(?:width|height|skip|sep|indent|size|amount)|[pz]@|fill)")


class Stream:
    def __init__(self, tokens: list[str]) -> None:
        self.stack = tokens[::-1]

    def push(self, tokens: list[str]) -> None:
        self.stack += tokens[::-1]

    def peek(self) -> str:
        """The next token after any spaces, which stay. Empty at the end."""
        for token in reversed(self.stack):
            if not token.isspace():
                return token
        return ""

    def single(self) -> str:
        """The next command, sign or character."""
        self._skip_spaces()
        if not self.stack:
            return ""
        token = self.stack.pop()
        if token[0] in NOT_TEXT:
            return token
        token = token.lstrip()
        if token[1:]:
            self.stack.append(token[1:])
        return token[0]

    def take(self, sign: str) -> bool:
        """Consumes the character or command if it comes next."""
        token = self.peek()
        found = token == sign or (token[:1] not in NOT_TEXT and token.lstrip()[:1] == sign)
        return found and bool(self.single())

    def argument(self) -> list[str]:
        if self.peek() in ("}", ""):
            return []
        token = self.single()
        return self.until("}") if token == "{" else [token]

    def optional(self, opening: str = "[", closing: str = "]") -> list[str] | None:
        return self.until(closing) if self.take(opening) else None

    def until(self, end: str) -> list[str]:
        """The tokens before the next `end` outside braces, which is consumed."""
        stack, depth = self.stack, 0
        tokens: list[str] = []
        in_text = end[0] not in NOT_TEXT
        while stack:
            token = stack.pop()
            if not depth:
                if token == end:
                    break
                if in_text and token[0] not in NOT_TEXT and end in token:
                    before, _, after = token.partition(end)
                    stack += [after] if after else []
                    return [*tokens, before] if before else tokens
            if token == "{":
                depth += 1
            elif token == "}":
                depth -= 1
                if depth < 0:
                    stack.append(token)
                    break
            tokens.append(token)
        return tokens

    def skip_length(self) -> None:
        """Passes over the `3pt plus 1pt` or `=.5\\textwidth` after a primitive."""
        stack = self.stack
        if stack and stack[-1][0] not in NOT_TEXT and (length := _LENGTH.match(stack[-1])):
            if rest := stack.pop()[length.end() :]:
                stack.append(rest)
                return
            if length[0].rstrip()[-1:].isalpha():
                return
        if stack and _REGISTER.fullmatch(stack[-1]):
            stack.pop()

    def _skip_spaces(self) -> None:
        while self.stack and self.stack[-1].isspace():
            self.stack.pop()
