"""Changes that leave code's meaning alone: renaming its locals, and laying it out anew."""

import re
import shutil
import subprocess

from rapidfuzz.distance import Postfix, Prefix
from ruff import find_ruff_bin
from tree_sitter_language_pack import get_parser

GRAMMARS = {
    "py": "python",
    "go": "go",
    "rs": "rust",
    "java": "java",
    "sol": "solidity",
    "ts": "typescript",
    "tsx": "tsx",
    "js": "javascript",
    "c": "c",
    "cc": "cpp",
    "cpp": "cpp",
}
FUNCTION = re.compile(r"^(?:arrow_)?(?:function|method)(?:_(?:definition|declaration|item))?$")
BINDING_FIELDS = {
    **dict.fromkeys(("assignment", "for_statement", "for_in_clause", "for_in_statement"), "left"),
    **dict.fromkeys(("short_var_declaration", "range_clause"), "left"),
    **dict.fromkeys(("variable_declarator", "var_spec", "variable_declaration"), "name"),
    **dict.fromkeys(("let_declaration", "required_parameter"), "pattern"),
    "init_declarator": "declarator",
    "parameter_declaration": "name",
}


def grammar_of(path):
    return GRAMMARS.get(path.rpartition(".")[2])


def parse(path, text):
    return get_parser(grammar_of(path)).parse(text.encode()).root_node


def walk(node, stop=lambda node: False):
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        if not stop(node):
            pending += node.children[::-1]


def is_function(node):
    return node.is_named and bool(FUNCTION.match(node.type))


def differ_in_code(path, *texts):
    """In more than comments, docstrings and layout."""
    sources = [text.encode() for text in texts]
    same_start = Prefix.similarity(*sources)
    same_end = Postfix.similarity(*(source[same_start:] for source in sources))

    def code_of(text):
        end = len(text.encode()) - same_end

        def is_skipped(node):
            is_docstring = node.type == "string" and node.parent.type in ("block", "module")
            is_far = node.end_byte < same_start or node.start_byte > end
            return is_far or is_docstring or "comment" in node.type

        nodes = walk(parse(path, text), lambda node: is_skipped(node) or node.type == "string")
        leaves = (x for x in nodes if not is_skipped(x) and (not x.children or x.type == "string"))
        return [x.text.replace(b"'", b'"') for x in leaves if x.text.strip(b"(),;\n")]

    return code_of(texts[0]) != code_of(texts[1])


def bound_in(function):
    for node in walk(function):
        field = BINDING_FIELDS.get(node.type)
        for target in node.children_by_field_name(field) if field else ():
            is_list = target.type.endswith("_list")
            yield from (x.text for x in (target.children if is_list else [target]) if is_name(x))


def is_name(node):
    return node.type == "identifier" and node.text != b"_"


def is_key(node):
    parent = node.parent
    if parent.type == "literal_element":
        return parent.next_sibling is not None and parent.next_sibling.type == ":"
    is_member = node.prev_sibling is not None and node.prev_sibling.type in (".", "::")
    return is_member or (parent.type == "keyword_argument" and node.prev_sibling is None)


def renamed(path, text):
    source, edits = bytearray(text.encode()), []
    for function in filter(is_function, walk(parse(path, text), is_function)):
        names = {name: b"v%d_" % n for n, name in enumerate(dict.fromkeys(bound_in(function)))}
        for node in walk(function):
            if (
                node.children
                or node.text not in names
                or node == function.child_by_field_name("name")
            ):
                continue
            if "shorthand" in node.type or "shorthand" in node.parent.type:
                edits.append((node.byte_range, node.text + b": " + names[node.text]))
            elif is_name(node) and not is_key(node):
                edits.append((node.byte_range, names[node.text]))
    for (start, end), name in sorted(edits, reverse=True):
        source[start:end] = name
    return source.decode()


def reformatted(path, text):
    """By ruff or prettier, in another style. Otherwise each argument gets a line of its own."""
    command = None
    if grammar_of(path) == "python":
        style = ("--line-length=50", "--config", "format.quote-style='single'")
        command = [find_ruff_bin(), "format", "--isolated", *style, "-"]
    elif grammar_of(path) in ("typescript", "tsx", "javascript") and shutil.which("prettier"):
        style = ("--print-width=50", "--single-quote", "--no-semi", "--arrow-parens=avoid")
        command = ["prettier", "--no-config", *style, f"--stdin-filepath={path}"]
    if command:
        done = subprocess.run(command, input=text, capture_output=True, encoding="utf-8")
        return text if done.returncode else done.stdout
    source = bytearray(text.encode())
    commas = [x for x in walk(parse(path, text)) if x.type == "," and "argument" in x.parent.type]
    for comma in reversed(commas):
        source[comma.end_byte : comma.end_byte] = b"\n\t\t\t"
    return source.decode()


def rewritten(path, text):
    """With a new statement before every third one, so that little keeps its surroundings."""
    source = bytearray(text.encode())
    call = b'trace("step")' + (b"" if grammar_of(path) in ("python", "go") else b";")
    blocks = ("block", "statement_block", "statement_list", "compound_statement")
    functions = filter(is_function, walk(parse(path, text), is_function))
    statements = [
        node
        for function in functions
        for node in walk(function)
        if node.parent.type in blocks and node.is_named and node.type not in (*blocks, "string")
    ]
    for node in statements[::3][::-1]:
        indentation = source[node.start_byte - node.start_point[1] : node.start_byte]
        if not indentation.strip():
            source[node.start_byte : node.start_byte] = call + b"\n" + indentation
    return source.decode()
