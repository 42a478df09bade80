import pytest

from oddsmith import api
from oddsmith.datasheets import lookup
from oddsmith.datasheets.catalogue import Scope
from oddsmith.datasheets.kits import Armoury
from oddsmith.datasheets.records import Imported, Origin
from oddsmith.datasheets.snapshot import Snapshot
from oddsmith.datasheets.sources.detect import read_files
from oddsmith.errors import InputError
from oddsmith.lists.resolve import read_army
from tests.importing.invented import tarred
from tests.importing.invented_cards import BARGE, REEVE, WADERS, card, faction, weapon


def read(*files):
    [imported] = read_files({f"{n}.json": raw for n, raw in enumerate(files)}, "here")
    return imported


def sheet(data, *others, **more):
    return read(faction([data, *others], **more)).datasheets[0]


def ability(holder, name):
    [found] = [each for each in holder.abilities if each.name == name]
    return found


@pytest.mark.parametrize("edition", ["11e", "10e"])
def test_a_squad_has_its_printed_numbers(edition):
    imported = read(faction(edition=edition))
    assert (imported.origin.edition, imported.origin.version) == (edition, "2031-04-05")
    waders = imported.datasheets[0]
    arms = {"Reed gun": 1, "Eel knife": 2}
    assert [
        (m.name, m.toughness, m.wounds, m.save, m.invuln, m.wargear) for m in waders.models
    ] == [
        ("Wader Elder", 4, 2, 4, 5, arms),
        ("Waders", 4, 2, 4, 5, arms),
        ("Heron", 3, 1, 6, None, {"Beak": 1}),
    ]
    assert [(size.models, size.points) for size in waders.sizes] == [
        ({"Wader Elder": 1, "Waders": 4}, 90),
        ({"Wader Elder": 1, "Waders": 4, "Heron": 1}, 105),
        ({"Wader Elder": 1, "Waders": 9}, 170),
    ]
    mortar = next(item for item in waders.wargear if item.name == "Peat mortar")
    assert (mortar.points, len(mortar.profiles)) == (15, 2)
    assert waders.guesses + waders.incomplete + imported.report.skipped == ()
    assert "marsh" not in str(imported)


def test_abilities_keep_their_text_and_their_owner():
    waders, barge = sheet(WADERS), sheet(BARGE)
    assert ability(waders, "Keen").text.endswith("add 1 to the Hit roll.")
    assert (ability(waders, "Rising Water").kind, ability(waders, "Rising Water").text) == (
        "army",
        "",
    )
    assert ability(waders, "Wicker Shield").wargear == "Wicker Shield"
    assert [rule.model for rule in ability(waders, "Feel No Pain 6+").rules] == ["Heron"]
    assert "no profile" in ability(waders, "Gnat").not_modelled
    [save] = ability(barge, "Invulnerable Save").rules
    assert (save.effect.invuln, save.effect.when) == (5, ("ranged",))
    assert (barge.models[0].invuln, barge.models[0].damaged_at) == (None, 4)


def test_the_rules_that_are_on_no_datasheet():
    imported = read(faction())
    assert ability(imported, "Rising Water").text == "Flood\nThe tide turns.\nIt rises."
    assert ability(imported, "Poles").detachment == "Punt Fleet"
    oar, duck = ability(imported, "Old Oar"), ability(imported, "Duck")
    assert (oar.cost, oar.keywords, oar.excludes) == (20, ("Reeve",), ("Vehicle",))
    assert (duck.cost, duck.phases, duck.faction) == (2, ("shooting",), "Fen Host")
    assert duck.text == "WHEN: At dusk.\nTARGET: One unit.\nEFFECT: It hides."


def test_the_newer_form():
    current = "This model can be equipped with 1 Harpoon"
    barge = BARGE | {
        "composition": [
            "<ul><li>1 Fen Barge model</li></ul>\rThis model is equipped with: 2 Reed Gun."
        ],
        "loadout": "",
        "rangedWeapons": [
            weapon("Reed Gun", keywords=["BLAST 2"]),
            weapon("Harpoon", "Plain", "Hunter"),
        ],
        "abilities": {"core": [{"name": "Damaged 3"}], "damaged": {"range": {"en": ""}}},
        "wargear": ["This model can be equipped with 2 reed guns.", current],
        "wargearOptions": [{"instruction": current, "options": [{"name": "Harpoon"}]}],
    }
    found = sheet(barge, version=995)
    [model] = found.models
    assert (model.name, model.wargear, model.damaged_at) == ("Fen Barge", {"Reed Gun": 2}, 3)
    assert [option.takes for option in found.options] == [{"Harpoon": 1}]
    assert [p.keywords for p in found.wargear[1].profiles] == [(), ("Hunter-MONSTER/VEHICLE",)]


def test_whom_a_leader_can_join():
    text = (
        "If a **{}** unit from your army can be attached to a **FEN WADERS** unit, "
        "it can be attached to this unit instead."
    )
    guards = [
        card(
            name,
            abilities={"special": [{"name": "Attached Unit", "description": text.format(who)}]},
        )
        for name, who in (("Fen Guard", "CHARACTER"), ("Fen Choir", "CANTOR"))
    ]
    assert sheet(REEVE, WADERS, *guards).leads == ("Fen Waders", "Old Order", "Fen Guard")
    targets = [("FEN WADERS", "datasheet"), ("Vehicle", "keyword")]
    newer = card("Fen Reeve", attachesTo=[{"target": t, "targetType": k} for t, k in targets])
    assert sheet(newer, WADERS, BARGE).leads == ("Fen Waders", "Fen Barge")


def test_only_the_head_of_a_retinue_is_a_character():
    found = sheet(WADERS | {"keywords": ["ALL MODELS: Infantry | HERON: Fly"]})
    assert (found.keywords, found.models[2].keywords) == (("Infantry",), ("Fly",))
    found = sheet(WADERS | {"keywords": ["Infantry", "Character"]})
    assert [model.keywords for model in found.models] == [("Character",), (), ()]


GUN, MORTAR, KNIFE, SHIELD = "Reed gun", "Peat mortar", "Eel knife", "Wicker Shield"


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        (WADERS["wargear"][0], [("Waders", {GUN: 1}, {MORTAR: 1}, 1, 5)]),
        (
            "The Elder’s reed gun or eel knife can be replaced with 1 wicker shield.",
            [("Wader Elder", {old: 1}, {SHIELD: 1}, None, None) for old in (GUN, KNIFE)],
        ),
        (
            "Up to 4 Waders can each have their reed gun replaced with one of the following:* "
            "◦ 1 peat mortar  * You cannot select the same weapon more than twice per unit.",
            [("Waders", {GUN: 1}, {MORTAR: 1}, 2, None)],
        ),
        (
            "1 Wader equipped with a peat mortar can be equipped with 1 wicker shield.",
            [("Waders", {MORTAR: 1}, {MORTAR: 1, SHIELD: 1}, 1, None)],
        ),
        (
            "Each of this model’s eel knives can be replaced with 1 beak.",
            [("", {KNIFE: n}, {"Beak": n}, None, None) for n in (1, 2)],
        ),
        (
            "The Heron can be equipped with up to 2 gnats.",
            [("Heron", {}, {"Gnat": n}, None, None) for n in (1, 2)],
        ),
        ("If this model is not equipped with a reed gun, it can be equipped with 1 gnat.", []),
        ("The Heron can be equipped with 1 bazooka.", []),
    ],
)
def test_an_option_is_read_with_its_limits_or_else_reported(sentence, expected):
    imported = read(faction([WADERS | {"wargear": [sentence]}]))
    options = imported.datasheets[0].options
    assert [(o.model, o.replaces, o.takes, o.most, o.per_models) for o in options] == expected
    assert len(imported.report.skipped) == (0 if expected else 1)


LIST = "◦ 1 peat mortar* ◦ 1 beak ◦ 1 wicker shield"


@pytest.mark.parametrize(
    ("sentence", "kits", "most"),
    [
        (f"The Heron can be equipped with one of the following: {LIST}", 4, 1),
        (f"The Heron can be equipped with up to two of the following: {LIST}", 9, 1),
        (
            f"The Heron can be equipped with up to two of the following, but cannot take "
            f"duplicates: {LIST}  * It cannot be equipped with both a peat mortar "
            "and a wicker shield.",
            6,
            1,
        ),
        (
            "For every 5 models in this unit, 1 Wader’s reed gun can be replaced with one of the "
            "following (duplicates are not allowed): ◦ 1 peat mortar ◦ 1 beak",
            3,
            1,
        ),
        (
            "For every 5 models in this unit, up to 2 Waders can each have their reed gun replaced "
            "with one of the following: ◦ Peat mortar* ◦ Beak*  * To a maximum of 1 per 5 models.",
            3,
            2,
        ),
    ],
)
def test_what_one_model_may_carry_and_how_many_mortars_ten_may(sentence, kits, most):
    found = sheet(WADERS | {"wargear": [sentence]})
    armoury = Armoury(found, [found.models[0], *[found.models[1]] * 8, found.models[2]])
    heron = "Heron" in sentence
    own = armoury.kits(found.models[2 if heron else 1], [MORTAR, "Beak", SHIELD])
    mortar = next(kit for kit in own if kit.carries[MORTAR])
    room = [cap // used for cap, used in zip(armoury.allowances, mortar.uses, strict=True) if used]
    assert (len(own), min(room, default=1), found.doubts) == (kits, most, ())


SWAP = "models can each have their reed gun replaced with 1 peat mortar"


@pytest.mark.parametrize(
    ("sentence", "most"),
    [
        (
            f"If this unit contains 9 or fewer models:\n◦ Up to two {SWAP}\n\n"
            f"If this unit contains 10 or more models:\n◦ Up to three {SWAP}",
            {5: 2, 9: 2, 10: 3},
        ),
        (f"If this unit contains 10 models, up to 2 {SWAP}.", {5: 0, 10: 2}),
        (f"If this unit contains only 5 models, up to 2 {SWAP}.", {5: 2, 10: 0}),
        (f"For every 5 models in this unit, up to 3 {SWAP}.", {5: 3, 9: 3, 10: 6}),
    ],
)
def test_an_option_depends_on_the_size_of_the_unit(sentence, most):
    catalogue = Snapshot([read(faction([WADERS | {"wargear": [sentence], "wargearOptions": []}]))])
    for size, mortars in most.items():
        request = {"for": f"{size} {WADERS['name']}", "against": "Horde", "phase": "shooting"}
        answer = api.best(request | {"top": 0}, catalogue)
        assert max(row["wargear"].get(MORTAR, 0) for row in answer["loadouts"]) == mortars
        alone = [int(row["option"][0]) for row in answer["options"] if MORTAR in row["option"]]
        assert max(alone, default=0) == mortars


def test_a_second_sentence_that_is_not_read_is_a_doubt():
    sentence = f"Up to 2 {SWAP}.\nThe Heron can be equipped with 1 gnat."
    [doubt] = sheet(WADERS | {"wargear": [sentence]}).doubts
    assert "not fully understood" in doubt


def test_all_models_means_all_or_none():
    sentence = "All models in this unit can each have their reed gun replaced with 1 peat mortar."
    catalogue = Snapshot([read(faction([WADERS | {"wargear": [sentence]}]))])
    request = {"for": WADERS["name"], "against": "Horde", "phase": "shooting", "top": 0}
    rows = api.best(request, catalogue)["loadouts"]
    assert sorted(row["wargear"].get(MORTAR, 0) for row in rows) == [0, 5]


@pytest.mark.parametrize(
    "sentence",
    [
        "1 Wader not equipped with a beak can be equipped with 1 peat mortar.",
        "1 Wader can be equipped with 1 peat mortar (that model’s reed gun cannot be replaced).",
    ],
)
def test_an_option_may_bar_another_on_its_model(sentence):
    other = "Any number of Waders can each have their reed gun replaced with 1 beak."
    found = sheet(WADERS | {"wargear": [sentence, other], "wargearOptions": []})
    kits = Armoury(found, found.models).kits(found.models[1], [MORTAR, "Beak"])
    assert sorted((k.carries[MORTAR], k.carries["Beak"]) for k in kits) == [(0, 0), (0, 1), (1, 0)]


def test_a_restriction_that_is_not_understood_is_a_doubt():
    sentence = "The Heron can be equipped with 1 gnat.*  * A gnat cannot be taken in winter."
    [doubt] = sheet(WADERS | {"wargear": [sentence]}).doubts
    assert doubt == "this restriction is not applied: 'A gnat cannot be taken in winter'"


def test_what_the_data_has_lost_is_marked():
    def listing(*names):
        return [{"instruction": "Default Wargear", "options": [{"name": name} for name in names]}]

    misnamed = sheet(card("Eel", rangedWeapons=[weapon("zap")], wargearOptions=listing("Reed gun")))
    assert misnamed.wargear[0].profiles[0].name == "Reed gun"
    assert "'zap'" in misnamed.guesses[0]
    lost = sheet(card("Eel", wargearOptions=listing("Reed gun", "Tail")))
    assert lost.incomplete == ("its default 'Tail' has no profile",)
    twice = sheet(card("Eel", points=[{"models": "1", "cost": cost} for cost in ("100", "95")]))
    assert twice.sizes[0].points == 95
    assert "95 or 100" in twice.guesses[0]


def test_a_legends_unit_may_share_a_name_and_an_id():
    cards = [card("Eel", id="7"), card("Eel", id="7", legends=True)]
    assert [each.legends for each in read(faction(cards)).datasheets] == [False, True]


def test_the_repository_holds_more_than_factions():
    files = {
        "x/11th/gdc/fen.json": faction(),
        "x/11th/gdc/combatpatrol/fen.json": faction([card("Patrol")], updated="2032"),
        "x/11th/gdc/faqs.json": b'{"compatibleDataVersion": 1, "faqs": []}',
        "x/10th/gdc/fen.json": faction([BARGE, {"name": "Odd"}], edition="10e"),
    }
    new, old = read_files({"x.tar.gz": tarred(files)}, "x.tar.gz")
    assert (len(new.datasheets), len(old.datasheets)) == (3, 1)
    assert "datasheet 2: abilities" in old.report.skipped[0]


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        (faction()[:900], "cut short"),
        (faction(edition="9e"), "is for 9e"),
        (faction(stratagems=[{"cost": 1}]), r"stratagems\.0\.name"),
    ],
    ids=["cut", "edition", "shape"],
)
def test_a_bad_file_is_refused(raw, message):
    with pytest.raises(InputError, match=f"0.json: .*{message}"):
        read(raw)


def both_sources(version):
    """Three factions in Game Datacards, and all their units but the Reeve of one in the default."""
    cards = read(
        faction(name="Adeptus Astartes", version=version),
        faction(
            [card("Fen Monk"), BARGE],
            "Blood Angels",
            version=version,
            parent_name="Adeptus Astartes",
        ),
        faction([card("Eel"), BARGE], "Asuryani"),
    )
    sheets = [
        each.replace(
            source="40kdc",
            guesses=(),
            faction=each.faction.replace("Blood Angels", "Adeptus Astartes"),
        )
        for each in cards.datasheets
        if (each.faction, each.name) != ("Blood Angels", "Fen Barge")
    ]
    return [cards, Imported(origin=Origin(source="40kdc"), datasheets=sheets)]


@pytest.mark.parametrize("stored", [False, True])
@pytest.mark.parametrize(("version", "first"), [(912, "40kdc"), (995, "datacards")])
def test_an_older_codex_yields_to_the_default_source(version, first, stored, store):
    catalogue = store if stored else Snapshot(both_sources(version))
    if stored:
        store.save(both_sources(version))
    assert lookup.find(catalogue, "Eel").source == "datacards"
    for name in ("Fen Waders", "Fen Monk", "Fen Barge"):
        assert lookup.find(catalogue, name, Scope("Space Marines")).source == first
    with pytest.raises(lookup.AmbiguousUnitError, match="2 datasheets"):
        lookup.find(catalogue, "Fen Barge")
    [unit] = read_army("Fen Waders (90 points)", catalogue).units
    assert unit.datasheet.source == first
    ranked = {(e.name, e.source) for e in lookup.preferred(catalogue.entries())}
    assert {("Eel", "datacards"), ("Fen Waders", first)} <= ranked
    assert len({source for name, source in ranked if name == "Fen Waders"}) == 1


def test_best_ranks_each_unit_once(store):
    store.save(both_sources(912))
    target = {"toughness": 4, "groups": [{"count": 5, "wounds": 1, "save": 4}]}
    assert len(api.best({"against": target, "top": 20, "phase": "shooting"}, store)["units"]) == 6


def test_a_listed_leader_comes_from_the_source_of_its_unit():
    cards = read(faction([REEVE]))
    default = [each.replace(source="40kdc") for each in read(faction()).datasheets]
    catalogue = Snapshot([cards, Imported(origin=Origin(source="40kdc"), datasheets=default)])
    text = (
        "Attached Unit 1\n\nFen Reeve (60 points)\n• Attached as: Leader\n\n"
        "Fen Waders (90 points)\n• Attached as: Bodyguard\n\nCHARACTERS\n\nFen Reeve (60 points)"
    )
    sources = [unit.datasheet.source for unit in read_army(text, catalogue).units]
    assert sources == ["40kdc", "40kdc", "datacards"]


def test_what_a_model_has_in_addition_is_on_top_of_the_rest():
    extra = "The Wader Elder is additionally equipped with: wicker shield."
    elder = sheet(WADERS | {"loadout": f"{WADERS['loadout']}\n{extra}"}).models[0]
    assert elder.wargear == {"Reed gun": 1, "Eel knife": 2, "Wicker Shield": 1}
