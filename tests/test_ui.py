"""`wm ui`: the page in headless Chromium, and whom its server answers."""

import json
import shutil
import socket
import subprocess
from contextlib import contextmanager
from datetime import datetime
from urllib.parse import urlsplit

import httpx2
import pytest

import wm
from wm.hook.handling import answer
from wm.kit import RuleBook
from wm.testing import WM, lacking
from wm_plugins.features.ui.serving import Site

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"
CART = """\
class Basket:
    def total(self): ...


class Cart(Basket):
    def total(self):
        return rounded(sum(self.items) / len(self.items))


def rounded(amount):
    return round(amount, 2)


def pay(basket: Basket):
    return basket.total()
"""
FIXED = CART.replace(
    "        return rounded",
    "        if not self.items:\n            return 0\n        return rounded",
)
OFFLINE = (
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)


def send(project, session, event, **more):
    payload = {"hook_event_name": event, "session_id": session, "cwd": str(project.root), **more}
    return answer(wm.Project, "claude", str(project.root), json.dumps(payload).encode())


def propose(project, session, path, content):
    given = {"file_path": str(project.root / path), "content": content}
    return send(project, session, "PreToolUse", tool_name="Write", tool_input=given)


def live_two_sessions(project):
    """Markup goes into everything that a user, an agent or a commit can word."""
    project.write("cart.py", CART)
    project.commit("Add the cart", "2024-01-01T00:00:00Z")
    project.write("cart.py", FIXED)
    project.commit(f"Fix a crash on an empty cart {MARKUP}", "2024-02-01T00:00:00Z")
    project.open()
    send(project, "first", "SessionStart")
    project.correct("cart.py", "print('x')", "logger.info('x')", f"We log {MARKUP}")
    assert b"deny" in propose(project, "first", "new.py", "print(1)\n")

    send(project, "second", "SessionStart")
    assert b"deny" in propose(project, "second", "cart.py", CART)
    assert b"refund" in propose(project, "second", "new.py", "from cart import refund\n")
    for port in (8080, 9090):
        project.tool("remember", text=f"The API listens on port {port} {MARKUP}")
    guess = wm.Rule("call", {"names": ["eval"]}, language="python", wrong="eval(x)")
    project.open().service(RuleBook).teach([guess], wm.Evidence("review", "proposed", MARKUP))
    odd = wm.Stream("guard").event("finding.explained", "x", {"description": MARKUP}, author="wm")
    project.open().journal.append(odd)
    seller = {"id": "ana", "axis": "Q", "label": f"Ana {MARKUP}"}
    project.tool("assert_situation", verb="sell", roles={"agent": seller}, valid_from="2025-01-01")


@contextmanager
def browsing(project):
    """Also holds the page to asking no other host, and to raising no error or dialog."""
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("google-chrome") or lacking("chromium")
    asked, faults = set(), []
    with subprocess.Popen([WM, "ui"], cwd=project.root, stdout=subprocess.PIPE, text=True) as ui:
        try:
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
                page = browser.new_page(timezone_id="Asia/Tokyo", locale="en-GB")
                page.on("request", lambda request: asked.add(urlsplit(request.url).netloc))
                page.on("console", lambda message: faults.append(message.text))
                page.on("pageerror", lambda error: faults.append(error))
                page.on("dialog", lambda dialog: faults.append(dialog) or dialog.dismiss())
                address = ui.stdout.readline().strip()
                page.goto(address)
                yield page
        finally:
            ui.terminate()
    assert address.startswith("http://127.0.0.1:")
    assert (asked, faults) == ({urlsplit(address).netloc}, [])


def test_the_page(project):
    live_two_sessions(project)

    def shows(*texts, without=None):
        for text in texts:
            page.locator("main").get_by_text(text).first.wait_for()
        if without:
            page.locator("main").get_by_text(without).first.wait_for(state="detached")
        assert page.locator("main img, main b, #problems p").count() == 0

    def go(view, *texts):
        page.locator("nav").get_by_text(view).click()
        page.get_by_role("heading", level=1, name=view).wait_for()
        shows(*texts)

    def background():
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    with browsing(project) as page:
        shows(f"We log {MARKUP}", f"Undoes the fix “Fix a crash on an empty cart {MARKUP}”")
        shows("refund does not exist", "2 findings", "finding explained")
        page.locator("#session-first").click()
        shows("Call logger.info, not print", without="Undoes the fix")

        go("Rules", "Your correction", "caught 1 time", "A review comment", MARKUP)
        assert not project.check("new.py", "eval('1')\n")
        page.get_by_role("button", name="Confirm").click()
        shows(without="proposed")
        assert project.check("new.py", "eval('1')\n")[0].denies
        page.locator("article", has_text="logger.info").get_by_role("button").click()
        page.locator("dialog").get_by_role("button", name="Retire").click()
        shows("eval", without="logger.info")
        assert not project.check("new.py", "print(1)\n")

        go("Facts", f"port 9090 {MARKUP}")
        page.get_by_role("searchbox").fill("8080")
        shows("port 8080", without="port 9090")
        go("Fixes", f"empty cart {MARKUP}", "if not self.items:")

        go("Symbols", "Cart.total")
        page.locator("main").get_by_text("Cart.total").click()
        page.locator("svg .centre").wait_for()
        assert page.locator("svg .user .name").all_text_contents() == ["pay"]
        assert page.locator("svg .used .name").all_text_contents() == ["Basket.total", "rounded"]
        shows("Fixes guarded in it", MARKUP)
        page.locator("svg .used", has_text="rounded").click()
        page.locator("svg .user", has_text="Cart.total").wait_for()

        go("Model", f"Ana {MARKUP}")
        go("Health", "Facts that contradict", MARKUP, "no agent's settings name wm")

        # The retired rule is back at the moment of its denial, and nothing later is there.
        go("Timeline", "rule retired")
        denial = page.locator(".event", has_text="new.py:1").last
        denial.click()
        denial.get_by_text("Go to this moment").click()
        shows("Call logger.info", without="Undoes the fix")
        go("Rules", "logger.info", "1 rule")
        assert page.get_by_role("button", name="Retire").count() == 0
        go("Facts", "No facts")
        go("Model", MARKUP)
        page.get_by_label("As of").fill("2024-01-15T09:00")
        shows("not in force")
        assert "as_of=2024-01-15T00%3A00%3A00" in page.url
        go("Fixes", "No fix is guarded")
        page.get_by_role("slider").press("End")
        shows("empty cart")

        light = background()
        page.emulate_media(color_scheme="dark")
        assert background() != light
        page.get_by_role("button", name="Light theme").click()
        assert background() == light


@pytest.fixture
async def site(project):
    project.correct("a.py", "print('x')", "logger.info('x')")
    site = Site(project.open(), 8000)
    options = {"base_url": "http://127.0.0.1:8000", "trust_env": False}
    async with httpx2.AsyncClient(transport=httpx2.ASGITransport(site), **options) as site.client:
        site.bearer = {"Authorization": f"Bearer {site.address.partition('=')[2]}"}
        yield site


@pytest.mark.anyio
async def test_only_the_holder_of_the_token_is_answered(site, project):
    async def status(path, method="GET", **headers):
        return (await site.client.request(method, path, headers=headers)).status_code

    retire = "/api/retire?id=no-print"
    assert await status("/") == await status("/?token=x") == await status("/api/rules") == 401
    assert await status(retire, "POST", Authorization="Bearer x") == 401
    assert await status(retire, "POST", Origin="http://site.example", **site.bearer) == 403
    assert await status(retire, "POST", Host="site.example", **site.bearer) == 421
    assert await status(retire, **site.bearer) == 404
    assert project.check("b.py", "print(1)\n")
    assert [await status(site.invitation) for _ in range(2)] == [303, 401]
    page = await site.client.get(site.address)
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]


@pytest.mark.anyio
async def test_lists_come_in_pages_and_mistakes_are_named(site, project):
    async def ask(question, **values):
        return await site.client.get(f"/api/{question}", params=values, headers=site.bearer)

    def start(sessions):
        event = wm.Stream("sessions").event
        started = (event("session.started", x, {}, author="agent", session=x) for x in sessions)
        project.open().journal.append(*started)

    start(map(str, range(70)))
    first = (await ask("events", kind="session")).json()
    start(["meanwhile"])
    second = (await ask("events", kind="session", offset=first["next"])).json()
    assert [x["session"] for x in first["items"] + second["items"]] == [*map(str, range(70))][::-1]
    assert second["next"] is None
    assert datetime.fromisoformat((await ask("activity")).json()["first"]).tzinfo

    assert "whole number" in (await ask("events", offset="-1")).text
    assert (await ask("rules", as_of="soon")).status_code == 422
    assert "does not define" in (await ask("neighbourhood", path="a.py", name="gone")).text
    project.write(".wm/config.toml", "[plugins.rules]\nenabled = false\n")
    assert (await ask("rules")).json()["off"] == "rules"


def test_a_missing_memory_and_a_taken_port_are_named(project):
    assert "wm setup" in project.run("ui", status=1).stderr
    project.open()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        assert "finds a free one" in project.run("ui", "--port", port, status=1).stderr
