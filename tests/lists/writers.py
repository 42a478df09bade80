"""An army as each list builder writes it."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass(eq=False)
class Unit:
    name: str
    points: int
    groups: list  # Of each kind of model: its name, its count, and what one of them carries.
    character: bool = False
    warlord: bool = False
    enhancement: str = ""
    leaders: list = field(default_factory=list)

    @property
    def size(self):
        return sum(count for _, count, _ in self.groups)

    @property
    def totals(self):
        return sum((Counter(times(gear, count)) for _, count, gear in self.groups), Counter())


@dataclass
class Army:
    name: str
    faction: str
    detachments: list
    units: list  # Without the leaders that are attached.

    @property
    def everyone(self):
        return [each for unit in self.units for each in (*unit.leaders, unit)]

    @property
    def points(self):
        return sum(unit.points for unit in self.everyone)

    def blocks(self):
        return enumerate((unit for unit in self.units if unit.leaders), 1)

    def loose(self):
        return [unit for unit in self.units if not unit.leaders]

    def copy(self, unit):
        return [each for each in self.everyone if each.name == unit.name].index(unit) + 1


def times(gear, count):
    return {name: each * count for name, each in gear.items()}


def items(gear, counted="{n}x {name}"):
    return [counted.format(n=n, name=name) if n > 1 else name for name, n in gear.items()]


def counts(gear):
    return [f"{n}x {name}" for name, n in gear.items()]


def marks(unit, warlord="Warlord", label="Enhancement:"):
    return [warlord] * unit.warlord + [f"{label} {unit.enhancement}"] * bool(unit.enhancement)


def nested(unit, write=counts, inner="     ◦ "):
    if unit.size == 1:
        return [f"  • {item}" for item in write(unit.totals)]
    return [
        line
        for kind, count, gear in unit.groups
        for line in (
            f"  • {write({kind: count})[0]}",
            *(inner + item for item in write(times(gear, count))),
        )
    ]


WORDS = {
    "English": "Points|and|Detachment Points|Strike Force (2,000|ATTACHED UNITS|Attached Unit {}"
    "|Attached as:|Leader|Bodyguard|OTHER DATASHEETS|Warlord|Enhancement:|Exported with App",
    "German": "Punkte|und|Kontingentspunkte|Einsatzverband (2.000|Angeschlossene Einheiten"
    "|Angeschlossene Einheit {}|Angeschlossen als:|Anführer|Leibwächter|WEITERE DATENBLÄTTER"
    "|Kriegsherr|Verbesserung:|Exportiert mit App",
    "Spanish": "puntos|y|puntos de destacamento|Fuerza de Choque (2000|UNIDADES ADJUNTAS"
    "|Unidad adjunta {}|Adjunta como:|Líder|Escolta|OTRAS HOJAS DE DATOS|Señor de la guerra"
    "|Mejora:|Exportada con la app",
    "French": "Points|et|Points de Détachement|Force de Frappe (2 000|UNITÉS ATTACHÉES"
    "|Unité {} Attachée|Attachée en tant que :|Meneur|Gardes du Corps|AUTRES FICHES TECHNIQUES"
    "|Seigneur de Guerre|Optimisation :|Exporté avec l'Appli",
    "Italian": "punti|e|Punti Distaccamento|Forza d'Attacco (2.000|UNITÀ AGGREGATE"
    "|Unità aggregata {}|Aggregata come:|Leader|Guardia del corpo|ALTRE SCHEDE|Condottiero"
    "|Potenziamento:|Esportato con l'app",
}


def app(army, language):
    pts, joint, dp, size, attached, block, role, leader, guard, other, *rest = WORDS[
        language
    ].split("|")

    def unit_lines(unit, *remarks):
        remarks = [f"  • {each}" for each in (*remarks, *marks(unit, *rest[:2]))]
        return ["", f"{unit.name} ({unit.points} {pts})", *remarks, *nested(unit)]

    yield from (f"{army.name} ({army.points:,} {pts})", "", army.faction)
    yield f"{f' {joint} '.join(army.detachments)} (3 {dp})"
    yield from ("Hold the Ford", f"{size} {pts})", "", attached)
    for number, unit in army.blocks():
        yield from ("", block.format(number))
        for each in unit.leaders:
            yield from unit_lines(each, f"{role} {leader} (X)")
        yield from unit_lines(unit, f"{role} {guard}")
    yield from ("", other)
    for unit in army.loose():
        yield from unit_lines(unit)
    yield from ("", f"{rest[2]} v2.7.1 (1)")


def battlebase(army):
    yield from (f"{army.name} ({army.points} Points)", "", army.faction)
    yield f"{' and '.join(army.detachments)} (3 Detachment Points)"
    yield from ("Force Dispositions: Disruption", "Incursion (1,000 Points)", "", "BATTLELINE")
    for led in army.units:
        for unit in (*led.leaders, led):
            yield from ("", f"{unit.name} ({unit.points} Points)")
            links = [f"Leader: {each.name}" for each in unit.leaders]
            links += [f"Leading: {led.name}"] * (unit is not led)
            alike = len({kind for kind, _, _ in unit.groups}) == 1
            yield from (f"    • {x}" for x in (*links, *marks(unit), *counts(unit.totals) * alike))
            yield from [] if alike else (f"  {line}" for line in nested(unit))
    yield from ("", "Exported with BattleBase, Data Version: v1")


def listforge(army, wtc):
    def unit_lines(unit):
        remarks = marks(unit, label="Enhancement:" if wtc else "E:")
        lines = [*nested(unit, items, "    • "), *(f"  • {each}" for each in remarks)]
        return [f"{unit.name} ({unit.points} pts)", *lines]

    detachments = ", ".join(army.detachments)
    if wtc:
        yield from ("+" * 60, f"List Name: {army.name}", f"Factions Used: {army.faction}")
        yield from (f"Army Points: {army.points}", "Army Enhancements (list on which model): ")
        yield from ("Disposition: Disruption", f"Detachment(s): {detachments}", "+" * 60)
    else:
        yield f"{army.name} - {army.faction} - Disruption - {detachments} ({army.points} Points)"
    yield from ("", "Attached Units:")
    for _, unit in army.blocks():
        members = [*unit.leaders, unit]
        yield f"{' + '.join(m.name for m in members)} ({sum(m.points for m in members)} pts)"
        yield from (f"  {line}" for member in members for line in unit_lines(member))
        yield ""
    yield from ["Allies: Bog Folk:"] * bool(army.loose())
    for unit in army.loose():
        yield from (*unit_lines(unit), "")


def ironbuilt(army):
    def unit_lines(unit):
        yield f"{unit.name}{' [WARLORD]' * unit.warlord} [{unit.points} pts]"
        yield from [f"Enhancement: {unit.enhancement} (+15)"] * bool(unit.enhancement)
        yield from (f"{count}x {kind}" for kind, count, _ in unit.groups if unit.size > 1)
        (first, number), *others = unit.totals.items()
        modes = {f"➤ {first} - {mode}": number for mode in ("wide", "narrow")}
        yield "Weapons: " + ", ".join(items(modes | dict(others), "{name} x{n}"))

    yield from ("+" + "=" * 40, f"{army.name} — {army.faction}")
    yield from (" + ".join(f"{each} (1DP)" for each in army.detachments), "Force Disposition: X")
    yield from (f"{army.points} / 2000 pts · 3 units", "+" + "=" * 40, "", "── ATTACHED ─────")
    for number, unit in army.blocks():
        yield f"----Attached Unit {chr(64 + number)} [999 pts]------------"
        for each in unit.leaders:
            yield from (*unit_lines(each), "↳ Attached to:", "")
        yield from (*unit_lines(unit), "")
    yield "── THE REST ─────"
    for unit in army.loose():
        yield from (*unit_lines(unit), "")
    yield from (f"Total: {army.points} pts", "https://ironbuilt.example/?s=1")


def wtc(army, style):
    yield from ("+" * 40, f"+ LIST NAME: {army.name}", f"+ FACTION KEYWORD: Marsh - {army.faction}")
    yield from (f"+ DETACHMENT: {', '.join(army.detachments)}", "+ FORCE DISPOSITION: Disruption")
    yield from ["+ BATTLE SIZE: Incursion (1000 point limit)"] * (style == "Warmind")
    yield from (f"+ TOTAL ARMY POINTS: {army.points}pts", "+" * 40, "")
    for led in army.units:
        for unit in (*led.leaders, led):
            head = f"{'Char1: ' * unit.character}{unit.size}x {unit.name} ({unit.points} pts)"
            inline = ["Warlord"] * unit.warlord + items(unit.totals) * (unit.size == 1)
            yield f"{head}: {', '.join(inline)}" if inline else head
            for kind, count, gear in unit.groups if unit.size > 1 and style != "Warmind" else ():
                share = f"{count} with {', '.join(items(gear))}"
                between = "\n    " if style == "full" else ": "
                yield f"• {count}x {kind}{between}{share}"
            for n in dict.fromkeys(unit.totals.values() if unit.size > 1 else ()):
                names = (name for name, total in unit.totals.items() if total == n)
                yield from [f"{n} with {', '.join(names)}"] * (style == "Warmind")
            yield from [f"Enhancement: {unit.enhancement} (+15 pts)"] * bool(unit.enhancement)
            yield from [f"Leading {led.name}[{army.copy(led)}]"] * (unit is not led)


def warorgan(army):
    def unit_lines(unit):
        yield from ("", f"  {unit.name} ({unit.points} points)", *["    • Warlord"] * unit.warlord)
        for kind, count, gear in unit.groups:
            *most, last = items(gear, "{n} {name}")
            prose = f"{', '.join(most)} and {last}" if most else last
            yield f"    • {count} {kind} with {prose}" if unit.size > 1 else f"    • {prose}"
        yield from [f"    • {unit.enhancement} [+15 points]"] * bool(unit.enhancement)

    yield from (f"{army.name} [{army.points} points]", army.faction, "")
    yield f"Detachments: {', '.join(army.detachments)} (3/3 Detachment Points)"
    for _, unit in army.blocks():
        yield from ("", "Damp Little Band")
        yield from (line for each in (*unit.leaders, unit) for line in unit_lines(each))
    yield from ("", "Other")
    yield from (line for unit in army.loose() for line in unit_lines(unit))
    yield from ("", "Created with WarOrgan")


WRITERS = {
    **{language: (app, language) for language in WORDS},
    **{style: (wtc, style) for style in ("compact", "full", "Warmind")},
    "BattleBase": (battlebase,),
    "ListForge": (listforge, False),
    "ListForge WTC": (listforge, True),
    "IronBuilt": (ironbuilt,),
    "WarOrgan": (warorgan,),
}


def write(army, form):
    writer, *more = WRITERS[form]
    return "\n".join(writer(army, *more)) + "\n"
