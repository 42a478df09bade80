"""A player at the page."""

import base64
import json
import re
import zlib

PATIENCE = 45_000
_SETTLED = """() => document.querySelector(".page") && ![
    ...document.querySelectorAll("[aria-busy=true], .waiting")
].some((each) => !each.closest("details:not([open])"))"""


def shows(locator, text):
    """Wait until the element holds this text. A table's cells are divided by single spaces."""
    from playwright.sync_api import expect

    pattern = re.compile(r"\s+".join(map(re.escape, text.split())))
    expect(locator).to_contain_text(pattern, timeout=PATIENCE, use_inner_text=True)


def state_in(link):
    return json.loads(zlib.decompress(base64.urlsafe_b64decode(link.rpartition("/")[2] + "==")))


class Visitor:
    def __init__(self, browser, url, start="", script=""):
        self.url, self.faults = url, []
        self.page = page = browser.new_context(reduced_motion="reduce").new_page()
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("dialog", lambda dialog: (self.faults.append(dialog.message), dialog.dismiss()))
        page.on("request", self._stays_home)
        if script:
            page.add_init_script(script)
        page.goto(url + start)

    def _stays_home(self, request):
        if not request.url.startswith((self.url, "blob:")):
            self.faults.append(request.url)

    def address(self, name, **state):
        packed = base64.urlsafe_b64encode(zlib.compress(json.dumps(state).encode())).decode()
        return f"{self.url}#/{name}/1/{packed}"

    def open(self, name, **state):
        """A page as it starts, or with some of its state given in the link."""
        self.follow(self.address(name, **state))

    def follow(self, link):
        old = self.page.wait_for_selector(".page")
        self.page.goto(link)
        old.wait_for_element_state("hidden")
        self.settle()

    def settle(self):
        self.page.wait_for_function(_SETTLED)

    def link(self):
        """The address, once the page has caught up."""
        self.settle()
        self.page.wait_for_timeout(300)
        return self.page.url

    def card(self, name):
        return self.page.get_by_role("region", name=name)

    def field(self, label, card=None):
        return (self.card(card) if card else self.page).get_by_label(label, exact=True).first

    def fill(self, values, card=None):
        for label, value in values.items():
            self.field(label, card).fill(str(value))

    def press(self, name, card=None):
        (self.card(card) if card else self.page).get_by_role("button", name=name).first.click()

    def find(self, **names):
        """Choose the `attacker`'s or the `target`'s datasheet, by keyboard."""
        for role, name in names.items():
            self.field(f"Find the {role}").focus()
            self.page.keyboard.type(name)
            self.page.keyboard.press("Enter")
            self.page.locator(f".{role} .sheet").wait_for()
            self.settle()

    def unfold(self, title):
        """Open a folded section, and return it."""
        summary = self.page.locator("summary", has_text=title).first
        summary.click()
        return summary.locator("..")

    def says(self, text):
        shows(self.page.locator(".verdict"), text)
