import pytest

TOKEN = """
    type Price is uint128;
    using {double} for Price global;
    function double(Price price) pure returns (Price) { return price; }

    enum Phase { Open, Closed }
    struct Order { Token token; uint256 size; }

    library Math {
        struct Pair { Token token; }
        function half(uint256 x) internal pure returns (uint256) { return x / 2; }
    }

    contract Token {
        event Sent(address to);
        mapping(uint256 => Token[]) public peers;
        uint256 private secret;
        modifier guarded() { _; }
        function send(address to) public virtual returns (Token) {}
        function _mint() internal virtual {}
    }
"""


@pytest.fixture
def app(project):
    project.write_all({"foundry.toml": "[profile.default]\n", "src/Token.sol": TOKEN})
    return project


def missing_in(app, body, members=""):
    text = f"""
        import "./Token.sol";
        contract Shop is Token {{
            using Math for uint256;
            Token token;
            mapping(address => Order) orders;
            {members}
            function run(uint256 n, Price price, bytes memory data) public {{ {body} }}
        }}
    """
    return app.missing("src/Shop.sol", text)


def verdicts(project, text, path="src/Shop.sol"):
    return {x.details["name"]: x.denies for x in project.check(path, text)}


@pytest.mark.parametrize(
    "code",
    [
        "token.@;",
        "this.@;",
        "super.@;",
        "Token(msg.sender).@;",
        "new Token{salt: 0}().@;",
        "orders[msg.sender].token.@;",
        "token.peers(1, 2).@;",
        "token.send{gas: 1}(msg.sender).@;",
        "n > 1 && token.@ == token;",
        "n > 1 ? token : orders[msg.sender].token.@;",
        "abi.decode(data, (Token)).@;",
        "(uint256 a, Token b) = pair(); b.@;",
        "Math.Pair[] memory pairs = new Math.Pair[](1); pairs[0].token.@;",
        "try token.send(msg.sender) returns (Token next) { next.@; } catch Error(string memory) {}",
        "{ uint256 token = 1; } token.@;",
    ],
)
def test_the_type_of_a_receiver_is_followed(app, code):
    pair = "function pair() internal returns (uint256, Token) {}"
    assert missing_in(app, code.replace("@", "send(msg.sender)"), pair) == []
    assert missing_in(app, code.replace("@", "half()"), pair) == ["half"]


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("token._mint();", "_mint"),
        ("secret = 1;", "secret"),
        ("emit Received(msg.sender);", "Received"),
        ("revert Token.Failed();", "Failed"),
        ("Phase.Expired;", "Expired"),
        ("Order({token: token, amount: 1});", "amount"),
        ("msg.sender.isContract();", "isContract"),
        ("msg.origin;", "origin"),
        ("(n + 1).third();", "third"),
        ("price.half();", "half"),
        ("Ledger ledger;", "Ledger"),
    ],
)
def test_other_things_that_do_not_exist(app, code, name):
    assert missing_in(app, code) == [name]


@pytest.mark.parametrize(
    "code",
    [
        "(n + 1).half().half(); orders[msg.sender].size.half(); block.timestamp.half();",
        "Price.unwrap(Price.wrap(1).double());",
        "token.peers.selector; this.send.selector; Sent.selector; type(uint256).max;",
        "payable(msg.sender).transfer(address(this).balance); msg.sender.code.length;",
        'bytes.concat(data, bytes(string.concat("a", "b"))); data[0];',
        "Token send = send(msg.sender); send.send({to: msg.sender});",
        "assembly { let x := anything(n) }",
        "token.nope(",
    ],
)
def test_valid_or_half_typed_code_is_left_alone(app, code):
    assert missing_in(app, code) == []


def test_an_override_and_a_modifier_need_something_to_refer_to(app):
    members = "function _mint() internal override guarded {} function _burn() override locked {}"
    assert missing_in(app, "", members) == ["_burn", "locked"]


def test_a_private_member_hides_nothing_from_another_base(app):
    text = """
        contract A { uint256 private shared; }
        contract B { uint256 internal shared; }
        contract C is A, B { function f() public { shared; } }
        contract D is B, A { function f() public { shared; } }
    """
    assert app.missing("src/C.sol", text) == []


def test_imports_may_rename_and_form_cycles(app):
    app.write("src/A.sol", 'import "./B.sol"; import "./Token.sol";')
    app.write("src/B.sol", 'import "./A.sol";')
    text = """
        import {Token as Coin} from "./A.sol";
        import * as All from "./B.sol";
        contract C is Coin { All.Token one; All.Ledger other; }
    """
    assert app.missing("src/C.sol", text) == ["Ledger"]


def test_an_old_compiler_takes_a_contract_for_an_address(app):
    text = "pragma solidity ^0.4.24; contract C { function f() constant { this.balance; } }"
    assert app.missing("src/C.sol", text) == []
    assert app.missing("src/C.sol", text.replace("0.4.24", "0.8.0")) == ["balance"]


OWNABLE = "contract Ownable { function owner() public returns (address) {} }"


def shop(path):
    return f'import "{path}"; contract Shop {{ function f(Ownable o) public {{ o.admin(); }} }}'


def test_an_installed_package_denies(app):
    app.write("node_modules/@acme/contracts/access/Ownable.sol", OWNABLE)
    assert verdicts(app, shop("@acme/contracts/access/Ownable.sol")) == {"admin": True}
    assert verdicts(app, shop("@acme/contracts/auth/Ownable.sol")) == {"auth/Ownable": True}
    app.write("src/Shop.sol", shop("@acme/contracts/access/Ownable.sol"))
    assert (app.exists("Ownable.owner"), app.exists("Ownable.admin")) == (True, False)
    app.write("node_modules/@acme/contracts/Unused.sol", "contract Unused {}")
    assert app.exists("Unused") is True


@pytest.mark.parametrize(
    ("settings", "path"),
    [
        ({"remappings.txt": "@acme/=lib/acme/src/\n"}, "@acme/Ownable.sol"),
        ({"remappings.txt": "a/=lib/none/\nsrc/:a/=lib/acme/src\n"}, "a/Ownable.sol"),
        ({"foundry.toml": '[profile.ci]\nremappings = ["a/=lib/acme/src/"]'}, "a/Ownable.sol"),
        ({"lib/acme/remappings.txt": "@acme/=src/\n"}, "@acme/Ownable.sol"),
        ({}, "acme/Ownable.sol"),
        ({}, "lib/acme/src/Ownable.sol"),
    ],
)
def test_foundry_libraries_are_found(app, settings, path):
    app.write_all({"lib/acme/src/Ownable.sol": OWNABLE, **settings})
    assert app.missing("src/Shop.sol", shop(path)) == ["admin"]


@pytest.mark.parametrize(
    "path", ["@acme/other/A.sol", "@gone/A.sol", "empty/A.sol", "../lib/gone/A.sol", "x/A.sol"]
)
def test_what_is_not_installed_is_unknown(app, path):
    app.write("node_modules/@acme/contracts/Ownable.sol", OWNABLE)
    app.write("remappings.txt", "@acme/=node_modules/@acme/\n@gone/=lib/gone/src/\n")
    (app.root / "lib/empty").mkdir(parents=True)
    text = (
        f'import "{path}"; contract C is A {{ function f() override {{ g(); msg.sender.h(); }} }}'
    )
    assert app.missing("src/C.sol", text) == []


def test_a_file_missing_from_the_project_is_noted(app):
    assert verdicts(app, 'import "./Tokens.sol";') == {"Tokens": False}


def test_removing_a_function_lists_its_users(app):
    app.write(
        "src/C.sol", 'import "./Token.sol";\ncontract C is Token { function f() { _mint(); } }'
    )
    (finding,) = app.check("src/Token.sol", TOKEN.replace("_mint", "_issue"))
    assert finding.details == {"name": "_mint", "users": ["src/C.sol:2"]}


def test_questions_see_members_and_fields(app):
    assert app.exists("Token.send") and app.exists("Order.token.peers")
    assert app.exists("Phase.Expired") is False


def test_a_rule_is_learned_from_a_fragment(app):
    app.correct("src/C.sol", "assert(ok);", "require(ok);", "always")
    text = "contract C { function f() public { assert(true); } }"
    assert [x.source for x in app.check("src/C.sol", text)] == ["world_model"]
