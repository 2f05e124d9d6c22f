"""The bundled plugins pass the suites that anyone's plugin can run."""

import pytest

from wm.testing import LanguageConformance, LinterConformance, StorageConformance


class TestSqlite(StorageConformance):
    backend = "sqlite"


class TestJsonl(StorageConformance):
    backend = "jsonl"


class TestRuff(LinterConformance):
    linter, path, rule = "ruff", "app.py", "F821"
    clean, fault = "SIZE = 1\n", "TOTAL = nowhere"


class TestPylint(LinterConformance):
    linter, path, rule = "pylint", "app.py", "undefined-variable"
    clean, fault = '"""An app."""\nSIZE = 1\n', "TOTAL = nowhere"

    @pytest.fixture
    def linted(self, project):
        project.write(".pylintrc", "[MAIN]\n")
        project.open().config.choose("pylint", "trusted", True)
        return project


class TestEslint(LinterConformance):
    linter, path, rule = "eslint", "app.js", "no-var"
    clean, fault = "let size = 1;\n", "var total = 2;"

    @pytest.fixture
    def linted(self, project, node_tool):
        (project.root / "node_modules").symlink_to(node_tool("eslint").parent)
        project.write("eslint.config.mjs", "export default [{ rules: { 'no-var': 'error' } }];")
        project.open().config.choose("eslint", "trusted", True)
        return project


class Shop(LanguageConformance):
    callee, other, comment = "total", "amount", "//"


class TestPython(Shop):
    language, path, comment = "python", "app.py", "#"
    files = {
        "cart.py": "def total(n):\n    return n\n\ndef amount(n):\n    return n\n",
        path: "import cart\n\ndef run(n):\n    return cart.total(n)\n",
    }


class TestTypeScript(Shop):
    language, path = "typescript", "app.ts"
    files = {
        "cart.ts": "export function total(n: number) { return n }\nexport function amount(n: number) { return n }\n",
        path: "import * as cart from './cart'\n\nexport function run(n: number) {\n  return cart.total(n)\n}\n",
    }


class TestGo(Shop):
    language, path, callee, other = "go", "app.go", "Total", "Amount"
    files = {
        "go.mod": "module example.com/shop\n\ngo 1.21\n",
        "cart/cart.go": "package cart\n\nfunc Total(n int) int { return n }\nfunc Amount(n int) int { return n }\n",
        path: 'package shop\n\nimport "example.com/shop/cart"\n\nfunc Run(n int) int {\n\treturn cart.Total(n)\n}\n',
    }


class TestRust(Shop):
    language, path = "rust", "src/lib.rs"
    files = {
        "Cargo.toml": '[package]\nname = "shop"\nedition = "2021"\n',
        "src/cart.rs": "pub fn total(n: u32) -> u32 { n }\npub fn amount(n: u32) -> u32 { n }\n",
        path: "mod cart;\n\npub fn run(n: u32) -> u32 {\n    return cart::total(n);\n}\n",
    }


class TestJava(Shop):
    language, path = "java", "shop/App.java"
    files = {
        "shop/Cart.java": "package shop;\n\nclass Cart {\n  static int total(int n) { return n; }\n  static int amount(int n) { return n; }\n}\n",
        path: "package shop;\n\nclass App {\n  int run(int n) {\n    return Cart.total(n);\n  }\n}\n",
    }


class TestSolidity(Shop):
    language, path = "solidity", "App.sol"
    files = {
        "Cart.sol": "library Cart {\n  function total(uint n) internal pure returns (uint) { return n; }\n  function amount(uint n) internal pure returns (uint) { return n; }\n}\n",
        path: 'import "./Cart.sol";\n\ncontract App {\n  function run(uint n) public pure returns (uint) {\n    return Cart.total(n);\n  }\n}\n',
    }


class TestCpp(Shop):
    language, path = "cpp", "app.cpp"
    files = {
        "cart.hpp": "struct Cart {\n  int total(int n) { return n; }\n  int amount(int n) { return n; }\n};\n",
        path: '#include "cart.hpp"\n\nint run(Cart cart, int n) {\n  return cart.total(n);\n}\n',
    }
