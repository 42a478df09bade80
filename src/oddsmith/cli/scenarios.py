"""The three ways to give a command its scenario: a file, two units by name, or flags."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

from oddsmith import api, files
from oddsmith.cli import output
from oddsmith.cli.flags import FLAGS, naming_flags, naming_states, signed, state_from
from oddsmith.cli.options import ask, document
from oddsmith.cli.output import Show
from oddsmith.errors import InputError, blaming, in_field
from oddsmith.warhammer import Scenario, load_ruleset
from oddsmith.warhammer.compile.endless import with_endless_target
from oddsmith.warhammer.rules.scenario import read_scenario

_PROFILE = ("weapon", "unit", "group")
_NEEDS_NAMES = "picks from datasheets, so it needs two units by name"
_ROLES = ("attacker", "target")


class Given:
    """What the command line says about the scenario."""

    def __init__(self, words: list[str], flags: dict[str, Any]) -> None:
        self.words, self._flags = words, flags
        self.many = False
        """Whether a file held a list of scenarios."""
        self.margin: int | None = 1
        """For a target without --models: see `with_endless_target`. None makes the flag needed."""
        self.asks: dict[str, Any] = {}
        """More keys for `api.matchup`, if the units are named."""

    def _set(self, place: str) -> dict[str, Any]:
        found = ((flag, self._flags[flag.parameter]) for flag in FLAGS if flag.place == place)
        return {flag.field: value for flag, value in found if value not in (None, False, [])}

    def _refuse(self, places: tuple[str, ...], why: str, *but: str) -> None:
        for flag in FLAGS:
            if (
                flag.place in places
                and flag.field in self._set(flag.place)
                and flag.name not in but
            ):
                raise InputError(f"--{flag.name} {why}.")

    def scenarios(self) -> list[Scenario]:
        """The scenarios, with the flags' changes made. Saves them, if that was asked."""
        if len(self.words) > 2:
            problem = 'give a file, or two units, each in quotes: "10 Boyz" "5 Terminator Squad".'
            raise InputError(problem)
        if len(self.words) == 2:
            found = [self.by_name(*self.words, **self.asks)]
        else:
            found = self.from_file(self.words[0]) if self.words else [self._from_flags()]
        self.save(found)
        return found

    def save(self, scenarios: list[Scenario]) -> None:
        """Honour --save-scenario."""
        if path := self._set("output").get("path"):
            data = [scenario.to_data() for scenario in scenarios]
            if self.many and Path(path).suffix.lower() == ".toml":
                problem = "TOML cannot hold a list of scenarios. Use .json or .yaml."
                raise InputError(f"{path}: {problem}")
            files.write_document(Path(path), data if self.many else data[0])

    def from_file(self, name: str) -> list[Scenario]:
        """The scenario, or list of them, in a file; `-` is JSON on standard input."""
        if name != "-" and not Path(name).suffix and not Path(name).is_file():
            raise InputError(f"{name!r} is not a file. To use datasheets, name a target too.")
        self._refuse(_PROFILE, "describes a profile, but the file has its own. Edit the file")
        self._refuse(("names",), _NEEDS_NAMES)
        data = document(name)
        self.many = isinstance(data, list)
        found = []
        for number, each in enumerate(data if self.many else [data], 1):
            with blaming(self.source(number, name)):
                scenario = read_scenario(each, Path(name).parent)
            found.append(self._with_losses(self._changed(scenario)))
        return found

    def source(self, number: int = 1, name: str = "") -> str:
        """Where a scenario came from, for a message; nothing unless it is a file."""
        name = name or (self.words[0] if len(self.words) == 1 else "")
        name = "standard input" if name == "-" else name
        return f"{name}, scenario {number}" if self.many else name

    def request(self, attacker: str, target: str, **more: Any) -> dict[str, Any]:
        """What `api.matchup` is asked about two units."""
        for flag in FLAGS:
            if flag.field == "count" and self._flags[flag.parameter]:
                problem = "gives a number that the unit's name and --weapon give"
                raise InputError(f'--{flag.name} {problem}, as in "10 Boyz" or "2 Big shoota".')
        request: Any = self._set("names") | more | {"attacker": attacker, "target": target}
        weapon, unit, group = map(self._set, _PROFILE)
        unit["unit_keywords"] = ", ".join(unit.pop("keywords", ()))
        weapon["keywords"] = ", ".join(weapon.get("keywords", ()))
        for role, flag_, patch in (
            ("attacker", "--", weapon),
            ("target", "--target-", unit | group),
        ):
            patch = {field: value for field, value in patch.items() if value}
            if state := state_from(role, self._set(role)) | ({"patch": patch} if patch else {}):
                request[f"{role}_state"] = state
            attach = request.pop(f"{role}_attach", None)
            if (key := f"{role}_army") in request:
                from oddsmith.cli.army import list_request

                request[key] = list_request(request[key], attach)
            elif attach:
                raise InputError(f"{flag_}attach joins units of a list, so it needs {flag_}army.")
        if "game" in request:
            from oddsmith.cli.game_file import game_request

            request["game"] = game_request(request["game"])
        return cast(dict[str, Any], request)

    def terms(self) -> dict[str, Any]:
        """The rest of a request to `api.options`: what the flags would change in the scenario."""
        terms, effect = self._set("scenario"), self._set("effect")
        if "ruleset" in terms:
            with blaming("--ruleset"):
                terms["ruleset"] = load_ruleset(terms["ruleset"], folder=Path())
        return terms | {"situation": self._set("situation"), "effects": [effect] if effect else []}

    @property
    def saving(self) -> bool:
        """Whether --save-scenario was given."""
        return bool(self._set("output"))

    def ask(self, function: Callable[..., Any], request: object, **options: Any) -> Any:
        """What an api function answers of a `request`, from the store that --db names."""
        from oddsmith.cli.game_file import in_game

        db = self._set("store").get("db")
        with in_game(self._set("names").get("game")), naming_states():
            return ask(function, Path(db) if db else None, request, **options)

    def by_name(
        self, attacker: str, target: str, *, reverse: bool = False, **more: Any
    ) -> Scenario:
        """Two datasheets. `reverse` has the target attack, without the one-way flags."""
        request = self.request(attacker, target, **more) | ({"reply": True} if reverse else {})
        scenario = read_scenario(self.ask(api.matchup, request))
        if reverse:
            rules = self._set("scenario").get("ruleset")
            return scenario.replace(ruleset=rules) if rules else scenario
        return self._changed(scenario)

    def one_attacker_only(self) -> None:
        """Refuse the flags that could not say which of several attackers they mean."""
        why = "cannot tell the attackers apart. Keep their losses in a --game"
        self._refuse(("attacker",), why, "attacker-with", "attacker-without")

    def each_attacks_once(self, scenarios: list[Scenario]) -> None:
        """Refuse a unit of a game that is named twice. Elsewhere that means two copies."""
        names = [scenario.name for scenario in scenarios] if "game" in self._set("names") else []
        for word, name in zip(self.words, names, strict=False):
            if names.count(name) > 1:
                raise InputError(f"{word!r} is among the attackers twice, but attacks only once.")

    def _with_losses(self, scenario: Scenario) -> Scenario:
        """A written scenario under the flags of losses."""
        changes = {}
        for role in _ROLES:
            if self._set(role):
                from oddsmith.fielding.state import State

                with naming_states(), in_field(f"{role}_state"):
                    state = State.read(state_from(role, self._set(role)))
                    changes[role] = state.of_written(getattr(scenario, role))
        return scenario.replace(**changes) if changes else scenario

    def _from_flags(self) -> Scenario:
        weapon, unit, group = map(self._set, _PROFILE)
        if not (weapon or unit or group):
            raise InputError("give a scenario file, two units by name, or flags. See --help.")
        self._refuse(("names",), _NEEDS_NAMES, "melee")
        for table in (weapon, unit):
            table["keywords"] = ", ".join(table.get("keywords", ()))
        weapon["melee"] = "melee" in self._set("names")
        target = unit | {"groups": [{"name": "models", "wounds": 1} | group]}
        with naming_flags():
            scenario = self._changed(read_scenario({"weapons": [weapon], "target": target}))
            if "count" in group:
                return self._with_losses(scenario)
            self._refuse(_ROLES, "needs --models")
            if self.margin is None:
                raise InputError("say how many models there are to destroy.", field="target.count")
            return with_endless_target(scenario, self.margin)

    def _changed(self, scenario: Scenario) -> Scenario:
        changes = self._set("scenario")
        with naming_flags():
            if situation := self._set("situation"):
                changes["situation"] = scenario.situation.replace(**situation)
            if effect := self._set("effect"):
                effects = (*scenario.attacker.effects, effect)
                changes["attacker"] = scenario.attacker.replace(effects=effects)
            return scenario.replace(**changes) if changes else scenario

    def answer(self, question: Callable[[Scenario], Any], as_json: bool, show: Show) -> None:
        """Ask a question of each scenario, and print the answers."""
        scenarios, answers = self.scenarios(), []
        for number, scenario in enumerate(scenarios, 1):
            with blaming(self.source(number)) if self.words else naming_flags():
                answers.append(question(scenario))
        if as_json:
            output.emit(answers if self.many else answers[0], True, show)
            return
        for number, (scenario, answer) in enumerate(zip(scenarios, answers, strict=True), 1):
            if self.many:
                output.heading(f"== {scenario.name or f'Scenario {number}'} ==")
            show(answer)


def takes_scenario(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the scenario's arguments and flags. Its first parameter receives `Given`."""

    def run(words: list[str] | None, **given: Any) -> None:
        values = {flag.parameter: given.pop(flag.parameter) for flag in FLAGS}
        command(Given(words or [], values), **given)

    return signed(run, command, FLAGS, "[FILE | ATTACKER TARGET]")
