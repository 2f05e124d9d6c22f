import pytest

from wm.testing import LanguageConformance

CART = """\
local M = {}

function M.total(items)
  return #items
end

function M.amount(items)
  return 0
end

return M
"""
APP = """\
local cart = require("shop.cart")

local function run(items)
  return cart.total(items)
end
"""


class TestLua(LanguageConformance):
    language, comment = "lua", "--"
    files = {"src/shop/cart.lua": CART, "app.lua": APP}
    path, callee, other = "app.lua", "total", "amount"


@pytest.mark.parametrize(
    ("addition", "use"),
    [
        ("setmetatable(M, {__index = base})", "cart.extra()"),
        ("M[name] = f", "cart.extra()"),
        ("M.extra = f", "cart.extra()"),
        ("function M:init() self.extra = f end", "cart.extra()"),
        ("", "if cart.extra then cart.extra() end"),
        ("", "function cart.extra() end cart.extra()"),
        ("", "extend(cart) cart.extra()"),
        ("", "local function f(cart) cart.extra() end"),
        ("", "for _, cart in pairs(carts) do cart.extra() end"),
        ("", "require('socket').extra()"),
    ],
)
def test_what_may_exist_is_not_reported(project, addition, use):
    project.write("cart.lua", CART.replace("return M", f"{addition}\nreturn M"))
    assert project.check("app.lua", f"local cart = require('cart')\n{use}\n") == []


def test_a_fix_is_guarded(project):
    fixed = CART.replace(
        "  return #items", "  if items == nil then\n    return 0\n  end\n  return #items"
    )
    project.write("cart.lua", CART)
    project.commit("Add the cart")
    project.write("cart.lua", fixed)
    commit = project.commit("Fix a crash when there are no items")
    [finding] = project.check("cart.lua", CART)
    assert finding.source == "regression" and commit[:7] in finding.description
