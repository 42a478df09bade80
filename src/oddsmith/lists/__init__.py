"""Army lists: read one with `read_army`, then take its units with `pick` or `fighting_units`.

Text and JSON lists need nothing but a `Catalogue`, so they also work in a browser.
"""

from oddsmith.lists.army import Army
from oddsmith.lists.fighters import Fighter, fighting_units, pick
from oddsmith.lists.resolve import read_army

__all__ = ["Army", "Fighter", "fighting_units", "pick", "read_army"]
