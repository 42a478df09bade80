"""The units that a player picks: by "select one ...", or as a stratagem's target."""

import re
from dataclasses import replace

from oddsmith.datasheets.abilities.circumstances import Description, assumed, phases
from oddsmith.datasheets.abilities.phrases import pattern
from oddsmith.datasheets.abilities.scene import CHOSEN, Limits, Scene, Who
from oddsmith.datasheets.abilities.vocabulary import Unclear


def chosen(scene: Scene, mark: str, words: str) -> Scene:
    """The scene after "select one ...". Where the choice may fall is the player's to know."""
    party, who = scene.parties[mark], scene.who(mark)
    others = scene.parties.among(words)
    words = re.sub(
        r"(?i)/lone operative| \(excluding (?:<\d+> with the )?lone operative[^()]*\)", "", words
    )
    if (but := re.search(r" \(excluding ([^()]{1,80}?)(?: units)?\)", words)) and who.enemy:
        names = scene.parties.spelt(but[1]).removesuffix(" units")
        who = who.under(Limits(enemy_is=scene.parties.vocabulary.excluded(names)))
        words = words.replace(but[0], "")
    if "other" in party.adjectives:
        raise Unclear  # no rule can leave out its own owner
    if party.article in ("this", "that", "your") or re.search(
        r"(?i)excluding|\bcan(?:not)? fly|keyword|\bwith the\b", words
    ):
        raise Unclear
    if any(each.article in ("one", "two") for each in others) or (party.is_model and party.inside):
        raise Unclear
    if who.enemy:
        limits = who.limits._replace(enemy=(), conditions=(CHOSEN,))
        who = Who("friends", limits, enemy=True, within=scene.inches(words))
        return replace(scene, that=who, enemy=who)
    return replace(scene, that=who.under(Limits(conditions=("if chosen",))))


def stratagem(scene: Scene, timing: str, target: str) -> Scene:
    """The scene that a stratagem's WHEN and TARGET lines set."""
    time, *events = re.split(r",? (?:just after|just before|after|when|if) |, ", timing)
    scene = replace(scene, phases=phases(time))
    if not (aim := pattern(r"@").match(target)):
        raise Unclear
    party, words = scene.parties[aim[0]], target[aim.end() :]
    limits, enemy = Limits(), None
    for event in events:
        subject, *others = [*re.findall(r"<\d+>", event), ""]
        if re.search("mortal wound", event):
            limits &= scene.who(subject).limits._replace(models=())
        elif not event.startswith("<"):
            limits &= assumed(scene, event)
        elif (who := scene.who(subject)).enemy:
            enemy = who._replace(scope="unit" if re.search("target", event) else "friends")
            limits &= who.limits
            if party.article == "that" and others[0]:
                friend, said = scene.who(others[0]), event.partition(others[0])[2]
                limits &= friend.limits & Description(scene, friend, said, "it").limits
        elif party.article == "that":
            rest = event[len(subject) :]
            if aimed := pattern(r" targets (?P<whom>@)").fullmatch(rest):
                enemy, rest = scene.who(aimed["whom"], opposing=True), ""
            told = Description(scene, who, rest, "it")
            scene, limits = told.scene, limits & who.limits & told.limits
    if party.inside or party.state or "enemy" in party.adjectives:
        raise Unclear
    models = party.but_models + (party.keywords if party.is_model else ())
    yours = Who(limits=Limits(only=party.keywords, models=models))
    if also := pattern(r",? and (?P<whom>@)[^,]*$").search(words):
        if "enemy" not in scene.parties[also["whom"]].adjectives:
            raise Unclear
        enemy, words = chosen(scene, also["whom"], "").enemy, words[: also.start()]
    words = re.sub(r",? and one objective marker.*", "", words)
    if re.search(r"\b(?:or|and) (?:up to )?<|\. ", words):
        raise Unclear
    told = Description(replace(scene, yours=yours, enemy=enemy), yours, words, "it")
    limits &= told.limits
    yours = yours.under(limits._replace(conditions=()))
    scene = replace(told.scene, yours=yours, that=yours)
    return scene.under(Limits(conditions=limits.conditions))
