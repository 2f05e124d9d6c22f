import json
import shutil

import pytest

MODELS = """
    export class User {
      private secret = 1;
      constructor(public readonly boss: User) {}
      save(): this { return this; }
    }
    export interface Box<in out T> { open(): T }
    export type Pair = { left: User };
    export const api = { load: async (): Promise<User> => new User(null!) };
    export function isAdmin(x: unknown): x is { audit(): void } { return true; }
    export default User;
"""
IMPORTS = 'import Default, { User, api, isAdmin, type Box, type Pair } from "./models";\n'


@pytest.fixture
def app(project):
    project.write("src/models.ts", MODELS)
    return project


@pytest.fixture
def typed(app, node_tool):
    """With TypeScript's real library and Node's real typings."""
    library = node_tool("typescript")
    for file in (library / "package.json", *library.glob("lib/lib.es*.d.ts")):
        app.write(f"node_modules/typescript/{file.relative_to(library)}", file.read_bytes())
    shutil.copytree(node_tool("@types/node"), app.root / "node_modules/@types/node")
    return app


@pytest.mark.parametrize(
    "code",
    [
        "new User(null!).save().boss.nope();",
        "function f(user: Default | null) { user?.nope(); }",
        "function f(box: Box<User>) { box.open().nope(); }",
        "function f({ left }: Pair) { left.nope(); }",
        "function f(users: User[]) { for (const user of users) user.nope(); }",
        "async function f() { (await api.load()).nope(); }",
        "api.nope();",
        "declare function each(f: (n: number, u: User) => void): void; each((n, u) => u.nope());",
        "class A extends User { f = () => this.nope(); }",
        'import * as all from "./models"; all.nope();',
        'export { nope } from "./models";',
        'import "./nope.js";',
    ],
)
def test_an_invented_name_is_reported(app, code):
    assert app.missing("src/new.ts", IMPORTS + code) == ["nope"]


@pytest.mark.parametrize(
    "code",
    [
        "function f(user: User) { if (isAdmin(user)) user.audit(); }",
        "function f(user: User) { if ('extra' in user) user.extra; }",
        "function f(user: User) { (user as any).extra(); user.toString(); User.name; }",
        "function f(bag: { [key: string]: User }) { bag.anything; }",
        "class A extends User { f() { return function () { return this.other; }; } }",
        'declare module "./models" { interface User { added(): void } }\nnew User(null!).added();',
        "function same<T extends Pair>(x: T): T { return x; }\nsame({ left: null!, more: 1 }).more;",
        "declare const pair: Pair;\ntype Boss = typeof pair.left.boss;",
        'import * as M from "./models";\nnamespace N { type M = Pair; type U = M.User }',
        "// @ts-expect-error\napi.nope();",
        'import "./styles.css"; import "../dist/built.js"; import x from "not-installed"; x.y();',
    ],
)
def test_valid_or_uncertain_code_is_not_reported(app, code):
    app.write(".gitignore", "dist/\n")
    assert app.missing("src/new.ts", IMPORTS + code) == []


def test_a_private_member_is_not_accessible(app):
    (finding,) = app.check("src/new.ts", IMPORTS + "new User(null!).secret;")
    assert "not accessible" in finding.description


def test_javascript_objects_can_grow(project):
    project.write_all(
        {
            "a.js": "class A { constructor() { this.x = 1; } }\nA.prototype.y = 2;\nmodule.exports = { A };",
            "b.js": "exports.one = function () {};",
            "c.js": "for (const k of ['z']) exports[k] = 1;",
        }
    )
    code = """
        const { A, nope1 } = require("./a");
        const a = new A(); a.x; a.y; a.nope2();
        require("./b").one(); require("./b").nope3(); require("./c").z;
    """
    assert sorted(project.missing("main.js", code)) == ["nope1", "nope2", "nope3"]


def test_a_required_package_may_have_more_than_it_declares(project):
    project.write_all(
        {
            "node_modules/a/index.d.ts": "declare const a: { go(): void };\nexport default a;",
            "node_modules/b/index.js": "module.exports = {};",
            "node_modules/buffer/index.d.ts": "export class Buffer {}",
            "own.js": "class C {}\nC.make = 1;\nmodule.exports = C;",
        }
    )
    code = 'require("a").go(); require("b").added; require("./own").make;'
    assert project.missing("main.mjs", 'import { Blob } from "buffer";') == []
    assert project.missing("main.js", code) == []


def test_barrels_that_export_each_other_hide_nothing(project):
    project.write_all(
        {
            "a.ts": 'export * from "./b";\nexport * from "./c";',
            "b.ts": 'export * from "./a";',
            "c.ts": "export const real = 1;",
        }
    )
    code = 'import { real } from "./a";\nimport { real as same, nope } from "./b";'
    assert project.missing("main.ts", code) == ["nope"]


def test_a_whole_export_has_the_members_that_other_files_add_to_its_type(project):
    index = (
        "export = _;\ndeclare const _: _.All;\ndeclare namespace _ { interface All { a(): void } }"
    )
    more = (
        'import _ = require("./index");\ndeclare module "./index" { interface All { b(): void } }'
    )
    project.write_all({"node_modules/u/index.d.ts": index, "node_modules/u/more.d.ts": more})
    assert project.missing("a.ts", 'import { a, b, nope } from "u";') == ["nope"]


def test_a_member_named_by_a_constant_is_not_missing(project):
    project.write("a.ts", 'const KEY = "run";\nexport class A { [KEY]() {} }')
    code = 'import { A } from "./a";\nnew A().run(); new A().nope();'
    assert project.missing("b.ts", code) == ["nope"]


def test_jsx_components_are_references(project):
    project.write("ui.tsx", "export const Button = () => <b />;")
    assert project.missing(
        "a.jsx", 'import * as UI from "./ui";\n<UI.Button><UI.Nope /></UI.Button>'
    ) == ["Nope"]


def test_a_monorepo_resolves_per_package(project):
    project.write_all(
        {
            "package.json": '{"workspaces": ["packages/*"]}',
            "base.json": '{"compilerOptions": {"paths": {"@/*": ["${configDir}/src/*"],},}}',
            "packages/ui/package.json": json.dumps(
                {"name": "@x/ui", "exports": {".": "./dist/index.js"}}
            ),
            "packages/ui/src/index.ts": "export const one = 1;",
            "packages/web/tsconfig.json": '{"extends": "../../base"}',
            "packages/web/src/two.ts": "export const two = 2;",
        }
    )
    code = 'import { one, nope1 } from "@x/ui";\nimport { two, nope2 } from "@/two";\nimport "@/nope3";'
    assert project.missing("packages/web/src/a.ts", code) == ["nope1", "nope2", "nope3"]


def test_an_installed_packages_typings_deny_unless_something_adds_to_them(project):
    project.write_all(
        {
            "node_modules/web/package.json": '{"exports": {".": {"types": "./t.d.ts", "default": "./m.js"}}}',
            "node_modules/web/t.d.ts": "export interface App { use(): void }\nexport function make(): App;",
            "node_modules/auth/index.d.ts": 'declare module "web" { interface App { login(): void } }',
        }
    )
    findings = project.check(
        "a.ts", 'import { make, nope1 } from "web";\nmake().login();\nmake().nope2();'
    )
    assert [(x.details["name"], x.denies) for x in findings] == [("nope1", True), ("nope2", True)]
    assert project.exists("web.make") and project.exists("web.nope") is False


def test_the_standard_library_and_node_are_read(typed):
    valid = """
        import fs, { readFileSync } from "node:fs";
        import { EventEmitter } from "events";
        import path from "path";
        Number.isFinite(1); Object.assign({}); Error.captureStackTrace({}); path.join("a");
        new Map<string, number>().entries(); ["a"].at(0); fs.promises.readFile("a");
        class Bus extends EventEmitter { f() { this.emit("x"); } }
        class Failure extends Error { f() { return this.message; } }
    """
    assert typed.missing("src/a.ts", valid) == []
    callback = "function f(users: User[]) { users.map((user) => user.save().nope()); }"
    assert typed.missing("src/a.ts", IMPORTS + callback) == ["nope"]
    invented = 'import { readJson } from "node:fs";\n"a".capitalize();\nMath.clampTo(1);\n'
    assert typed.missing("src/a.ts", invented) == ["readJson", "capitalize", "clampTo"]
    assert typed.missing("src/a.ts", "export const f = (x: any) => x.frobnicateAll();") == [
        "frobnicateAll"
    ]


def test_valid_code_that_the_grammar_rejects_hides_nothing(project):
    project.write(
        "a.ts",
        """
        export type * from "./b";
        export interface A<in out T, out U = T> {
          first(): import("./b").B<T>
          /** Doc. */
          <V>(value: V): V
          last: `\\`${string}\\``
        }
        """,
    )
    project.write("b.ts", "export interface B<T> {}")
    assert [project.exists(f"A.{name}") for name in ("first", "last", "nope")] == [
        True,
        True,
        False,
    ]
