"""Reading dice notation, such as `4d6kh3`, `10d6>=3` or `d20+5 > 2d10`."""

import operator
import re
from dataclasses import replace
from typing import NoReturn

from oddsmith.dice.distribution import Distribution
from oddsmith.dice.rolls import MAX_VALUE, Handful, Roll, Sum
from oddsmith.errors import InputError, LimitError, shown
from oddsmith.names import tidy

MAX_LENGTH = 300
MAX_COUNT = 1_000
MAX_SIDES = 1_000
MAX_DEPTH = 20
_MAX_NESTING = 20
_SPELLINGS = str.maketrans({"≥": ">=", "≤": "<=", "≠": "!=", "×": "*"})
_COMPARISON = r">=|<=|==|!=|[<>=]"
_TESTS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_MODIFIER = r" ?(k[hl]?|d[hl]|r[ro]?|cs|!(?!=))"
_STEPS = {"k": "keep or drop", "d": "keep or drop", "r": "re-roll", "!": "explode", "c": "count"}


def roll(notation: str, *, exact: bool = False) -> Distribution:
    """The distribution of a roll. A comparison gives 1 when it holds and 0 when it does not.

    >>> roll("4d6kh3", exact=True).mean
    Fraction(15869, 1296)
    >>> roll("2d6 >= 10", exact=True).exactly(1)
    Fraction(1, 6)
    """
    parsed = parse(notation)
    return parsed.verdict(parsed.margin(exact=exact))


def parse(notation: str) -> Roll:
    """The roll that some notation describes."""
    if not isinstance(notation, str):
        raise InputError(f"{shown(notation)} is not dice notation, such as 2d6+1.")
    if len(notation) > MAX_LENGTH:
        raise LimitError(f"{shown(notation)} is longer than {MAX_LENGTH} characters.")
    return _Parser(tidy(notation.translate(_SPELLINGS)).lower()).read()


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.position = text, 0
        self.reading: list[str] = []
        self.totalling = False  # whether this side already holds a number or dice to be added up
        self.shorthand = 0  # where a sign was first taken to count dice

    def read(self) -> Roll:
        left, right, comparison = self._sum(0), Sum(), None
        if sign := self._take(f" ?({_COMPARISON})"):
            self.totalling = False
            comparison, right = "=" if sign[1] == "==" else sign[1], self._sum(0)
            self.reading.append(f"{sign[1]} compares the total on its left with that on its right.")
        if self.position < len(self.text):
            self._expected("+, -, one comparison, or a modifier such as kh3, r1, !2 or cs>=4")
        ending = re.fullmatch(f"({_COMPARISON})(\\d+)", self.text[self.shorthand :])
        instead = ""
        if ending and not comparison:
            instead = f"{self.text[: self.shorthand]} {ending[1]} {ending[2]}"
        return Roll(left, comparison, right, tuple(dict.fromkeys(self.reading)), instead)

    def _take(self, pattern: str) -> re.Match[str] | None:
        match = re.compile(pattern, re.ASCII).match(self.text, self.position)
        if match:
            self.position = match.end()
        return match

    def _expected(self, wanted: str) -> NoReturn:
        rest = self.text[self.position :].strip()
        self._refuse(f"at {shown(rest) if rest else 'the end'}, expected {wanted}.")

    def _refuse(self, problem: str, kind: type[InputError] = InputError) -> NoReturn:
        raise kind(f"{shown(self.text)}: {problem}")

    def _within(self, digits: str, lowest: int, highest: int, what: str) -> int:
        if not lowest <= int(digits) <= highest:
            problem = f"{what} must be from {lowest:,} to {highest:,}, not {digits[:20]}."
            self._refuse(problem, LimitError if int(digits) > highest else InputError)
        return int(digits)

    def _sum(self, nesting: int) -> Sum:
        total, sign = Sum(), self._take(r" ?([+-]?)")
        while sign:
            total = total.plus(self._product(nesting).times(-1 if sign[1] == "-" else 1))
            sign = self._take(r" ?([+-])")
        return total

    def _product(self, nesting: int) -> Sum:
        product = self._atom(nesting)
        while self._take(r" ?\*"):
            other = self._atom(nesting)
            if product.terms and other.terms:
                self._refuse("dice can be multiplied only by a number, as in 2*d6.")
            dice, factor = (other, product) if other.terms else (product, other)
            product = dice.times(factor.constant)
        return product

    def _atom(self, nesting: int) -> Sum:
        self._take(" ?")
        if self._take(r"\("):
            if nesting == _MAX_NESTING:
                self._refuse("the brackets are nested too deeply.", LimitError)
            inner = self._sum(nesting + 1)
            if not self._take(r" ?\)"):
                self._expected("a closing bracket")
            return inner
        if dice := self._take(r"(\d*)d"):
            count = self._within(dice[1] or "1", 1, MAX_COUNT, "the number of dice")
            return Sum(0, ((1, self._modified(Handful(count, self._faces()), dice.start())),))
        if number := self._take(r"\d+"):
            self.totalling = True
            return Sum(self._within(number[0], 0, MAX_VALUE, "a number"))
        self._expected("a number or dice, such as 3 or 2d6")

    def _faces(self) -> tuple[int, ...]:
        if sides := self._take(r"\d+|%"):
            most = self._within(sides[0].replace("%", "100"), 1, MAX_SIDES, "a die's sides")
            return tuple(range(1, most + 1))
        if self._take("f"):
            return (-1, 0, 1)
        if listed := self._take(r"\{( ?-?\d+ ?(?:, ?-?\d+ ?)*)\}"):
            faces = listed[1].split(",")
            return tuple(self._within(face, -MAX_SIDES, MAX_SIDES, "a face") for face in faces)
        self._expected("a die, such as d6, d%, dF or d{0,0,1,2}")

    def _modified(self, dice: Handful, start: int) -> Handful:
        steps: list[str] = []
        while modifier := self._take(_MODIFIER):
            code = modifier[1]
            if _STEPS[code[0]] in steps:
                self._refuse(f"these dice can {_STEPS[code[0]]} only once.")
            steps.append(_STEPS[code[0]])
            if code[0] in "kd":
                dice = self._kept(dice, code)
            elif code[0] == "r":
                dice = replace(dice, reroll=self._chosen(dice), reroll_again=code == "rr")
            elif code == "!":
                dice = self._exploding(dice)
            else:
                dice = replace(dice, successes=self._chosen(dice))
        order = ["re-roll", "explode", "keep or drop", "count"]
        if steps != sorted(steps, key=order.index):
            self._refuse(f"write modifiers in the order in which they apply: {', '.join(order)}.")
        hint = ""
        if dice.successes is None and self._counts(dice):
            self.shorthand = self.shorthand or self.position
            dice = replace(dice, successes=self._chosen(dice))
            hint = " To compare their total instead, put spaces around the sign."
        if len(dice.faces) == 66:
            hint += " This die has 66 sides; for tens and units, write 10*d6+d6."
        if dice.reroll_again and dice.reroll >= set(dice.faces):
            self._refuse("rr would re-roll every face for ever. Leave one face out.")
        if dice.depth and dice.keep is not None and dice.successes is not None:
            self._refuse("dice cannot explode, be kept and be counted all at once. Drop one step.")
        self.totalling |= dice.successes is None
        self.reading.append(f"{self.text[start : self.position]}: {_describe(dice)}.{hint}")
        return dice

    def _counts(self, dice: Handful) -> bool:
        """Whether this is the common shorthand `10d6>=3`: no spaces, and one of the faces.

        Nobody counts every face or none, so `3d6<=6` and `2d6>6` compare the total.
        """
        ahead = re.match(r"(>=|<=|==|[<>=])(\d+)(?![\dd])", self.text[self.position :], re.ASCII)
        if not ahead or self.totalling or abs(dice.keep or dice.count) == 1:
            return False
        test, number = _TESTS.get(ahead[1], operator.eq), int(ahead[2])
        return number in dice.faces and len({test(face, number) for face in dice.faces}) == 2

    def _kept(self, dice: Handful, code: str) -> Handful:
        digits = self._take(r"\d+")
        number, most = int(digits[0]) if digits else 1, dice.count - (code[0] == "d")
        if not 1 <= number <= most:
            verb = "drop" if code[0] == "d" else "keep"
            self._refuse(f"cannot {verb} {number} of {_dice(dice)}; at least one must count.")
        kept = number if code[0] == "k" else dice.count - number
        return replace(dice, keep=-kept if code in ("kl", "dh") else kept)

    def _exploding(self, dice: Handful) -> Handful:
        digits = self._take(r"\d+")
        if not digits:
            self._expected("the most times that a die may explode, as in d6!3")
        depth = self._within(digits[0], 1, MAX_DEPTH, "the depth of an explosion")
        faces = self._chosen(dice) if self._take(" ?on") else frozenset({max(dice.faces)})
        return replace(dice, explode=faces, depth=depth)

    def _chosen(self, dice: Handful) -> frozenset[int]:
        """The faces that a condition such as `1`, `<=2` or `3+` picks."""
        condition = self._take(r" ?(>=|<=|==|[<>=]|) ?(-?\d+)(\+(?! ?(?:[\d(]|d[\d%f{])))?")
        if not condition:
            self._expected("the faces, such as 1, <=2 or >=5")
        test = _TESTS.get(condition[1] or (">=" if condition[3] else "="), operator.eq)
        faces = frozenset(face for face in dice.faces if test(face, int(condition[2])))
        if not faces:
            self._refuse(f"no face of the die is {condition[0].strip()}.")
        return faces


def _dice(dice: Handful) -> str:
    return "1 die" if dice.count == 1 else f"{dice.count} dice"


def _describe(dice: Handful) -> str:
    steps = [f"roll {_dice(dice)}"]
    if dice.reroll:
        often = "until another face shows" if dice.reroll_again else "once"
        steps.append(f"re-roll {_listed(dice.reroll)} {often}")
    if dice.depth:
        times = "once" if dice.depth == 1 else f"{dice.depth} times"
        steps.append(f"on {_listed(dice.explode)} roll another, at most {times} a die")
    if dice.keep is not None:
        steps.append(f"keep the {'highest' if dice.keep > 0 else 'lowest'} {abs(dice.keep)}")
    if dice.successes is not None:
        steps.append(f"count those showing {_listed(dice.successes)}")
    elif abs(dice.keep or dice.count) > 1 or dice.depth:
        steps.append("add them up")
    return ", ".join(steps)


def _listed(faces: frozenset[int]) -> str:
    return str(min(faces)) if len(faces) == 1 else f"{min(faces)} to {max(faces)}"
