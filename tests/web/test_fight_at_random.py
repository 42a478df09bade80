"""Random edits in random order. After each, the page shows what the library gives for the choices.

The library is asked afresh each time, with its own losses and patches, and none of `web`'s code.
"""

import random
from collections import Counter
from dataclasses import dataclass, field

import pytest

from oddsmith import api
from oddsmith.datasheets import lookup
from oddsmith.datasheets.catalogue import Selection
from oddsmith.datasheets.states import Losses, Patch
from oddsmith.fielding.equip import equip
from oddsmith.fielding.fielded import fight, muster
from oddsmith.fielding.switches import Switches
from tests.web.driving import shows
from tests.web.test_fight_choices import DESKTOP, PHONE

pytestmark = pytest.mark.slow

ROUNDS = 2


@dataclass
class Unit:
    """What there is to choose for a unit, and what has been chosen."""

    name: str
    leader: str
    extra: str
    weapons: dict[bool, str]
    switch: str
    """One for the side that shoots."""
    wounds: int
    size: int = 10
    led: bool = False
    armed: bool = False
    on: bool = False
    left: int | None = None
    wounds_left: int | None = None
    strengths: dict[str, int] = field(default_factory=dict)
    save: int | None = None

    def fielded(self, catalogue):
        sheet = lookup.find(catalogue, self.name)
        figures = equip(Selection(sheet, self.size)).figures
        wargear = sum((figure.carries for figure in figures), Counter({self.extra: self.armed}))
        patches = [{"weapon": name, "strength": n} for name, n in self.strengths.items()]
        if self.save:
            alike = (model for model in sheet.models if model.wounds == self.wounds)
            patches += [{"model": model.name, "save": self.save} for model in alike]
        left = self.left and min(self.left, self.size)
        selection = Selection(
            sheet,
            self.size,
            wargear,
            (Selection(lookup.find(catalogue, self.leader)),) if self.led else (),
            losses=Losses(models_left=left, wounds_left=self.wounds_left),
            patches=tuple(map(Patch.read, patches)),
        )
        return muster(catalogue, selection, Switches((self.switch,) if self.on else ()))


class Table:
    """Each edit is made on the page, and noted here."""

    def __init__(self, visitor, dice):
        self.visitor, self.dice, self.melee, self.cover = visitor, dice, False, False
        rifles = {False: "Bolt Rifle - saturation", True: "Knives and Fists"}
        shootas = {False: "Shoota", True: "Choppa"}
        self.units = [
            Unit("Intercessor Squad", "Captain", "Thunder hammer", rifles, "Bolter Discipline", 2),
            Unit("Boyz", "Warboss", "Rokkit Launcha", shootas, "Ammo Runts", 1),
        ]

    def either(self):
        place = self.dice.randrange(2)
        return self.units[place], ("Attacker", "Target")[place]

    def opened(self, card, text):
        fold = self.visitor.card(card).locator("summary", has_text=text).first.locator("..")
        if fold.get_attribute("open") is None:
            fold.locator("summary").first.click()
        return fold

    def resize(self):
        unit, card = self.either()
        unit.size = self.dice.choice([size for size in range(7, 11) if size != unit.size])
        self.visitor.card(card).get_by_label("Size").fill(str(unit.size))

    def lead(self):
        unit, card = self.either()
        unit.led = not unit.led
        self.visitor.field("Leader", card).select_option(unit.leader if unit.led else "None")

    def arm(self):
        unit, card = self.either()
        unit.armed = not unit.armed
        fold = self.opened(card, f"Wargear: {unit.name}")
        fold.get_by_label(unit.extra, exact=True).fill(str(int(unit.armed)))

    def lose_a_model(self):
        unit, card = self.either()
        unit.left, unit.wounds_left = min(unit.left or unit.size, unit.size) - 1, None
        self.visitor.press(f"{unit.name}: lose a model", card)

    def lose_a_wound(self):
        place, unit = next(pair for pair in enumerate(self.units) if pair[1].wounds == 2)
        left = min(unit.left or unit.size, unit.size) - bool(unit.wounds_left)
        unit.left, unit.wounds_left = (
            left if left < unit.size else None,
            None if unit.wounds_left else 1,
        )
        self.visitor.press(f"{unit.name}: lose a wound", ("Attacker", "Target")[place])

    def edit_a_weapon(self):
        unit = self.units[0]
        name = unit.weapons[self.melee]
        unit.strengths[name] = self.dice.randint(6, 12)
        fold = self.opened("Attacker", f"× {name}")
        fold.get_by_label("Strength").fill(str(unit.strengths[name]))

    def edit_a_save(self):
        unit = self.units[1]
        unit.save = self.dice.choice([2, 4, 6])
        fold = self.opened("Target", f"W{unit.wounds} ·")
        fold.get_by_label("Save", exact=True).fill(str(unit.save))

    def switch(self):
        if self.melee:
            self.change_phase()
        unit = self.units[0]
        unit.on = not unit.on
        self.visitor.page.get_by_role("switch", name=unit.switch).set_checked(unit.on)

    def swap(self):
        self.units.reverse()
        self.visitor.press("Swap sides")

    def change_phase(self):
        self.melee = not self.melee
        self.visitor.field("Fighting" if self.melee else "Shooting").check()

    def take_cover(self):
        self.cover = not self.cover
        self.visitor.field("Cover", "Situation").set_checked(self.cover)

    def follow_the_link(self):
        link = self.visitor.link()
        self.visitor.open("dice")
        self.visitor.follow(link)

    def edits(self):
        chosen = (self.resize, self.lead, self.arm, self.lose_a_model, self.lose_a_wound)
        typed = (self.edit_a_weapon, self.edit_a_save, self.switch)
        others = (self.swap, self.change_phase, self.take_cover, self.follow_the_link)
        return [*chosen, *typed, *others]

    def expected(self, catalogue):
        units = (unit.fielded(catalogue) for unit in self.units)
        answer = api.attack(fight(*units, self.melee, situation={"cover": self.cover}))
        stages = ("attacks", "hits", "wounds", "unsaved", "wounds_lost", "models_slain")
        return {stage.replace("_", " ").capitalize(): answer[stage]["mean"] for stage in stages}


def test_the_page_agrees_with_the_library_after_every_edit(visitor, catalogue, request):
    served = "served" in request.node.name
    dice = random.Random(int(served))
    table = Table(visitor, dice)
    picks = [{"key": lookup.find(catalogue, unit.name).key, "size": 10} for unit in table.units]
    edits = table.edits() * ROUNDS
    dice.shuffle(edits)
    visitor.page.set_viewport_size(DESKTOP if served else PHONE)
    visitor.open("40k", sides=[{"pick": pick} for pick in picks])
    for step, edit in enumerate(edits):
        edit()
        visitor.settle()
        lines = visitor.card("From attacks").locator("tbody tr").all_inner_texts()
        shown = {name: float(mean) for name, mean in (line.rsplit(None, 1) for line in lines)}
        done = [each.__name__ for each in edits[: step + 1]]
        assert shown == pytest.approx(table.expected(catalogue), abs=0.00501), done
        for unit, card in zip(table.units, ("Attacker", "Target"), strict=True):
            left = min(unit.left or unit.size, unit.size)
            shows(visitor.card(card), f"Models left {left} of {unit.size}")
    visitor.page.set_viewport_size(DESKTOP)
