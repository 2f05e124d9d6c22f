"""What is known of Rust and its most common macros without reading any source."""

from __future__ import annotations


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PRELUDE = {
    name: place
    for place, names in {
        "marker": "Copy Send Sized Sync Unpin",
        "ops": "Drop Fn FnMut FnOnce AsyncFn AsyncFnMut AsyncFnOnce",
        "mem": "drop size_of size_of_val align_of align_of_val",
        "convert": "AsMut AsRef From Into TryFrom TryInto",
        "iter": "DoubleEndedIterator ExactSizeIterator Extend FromIterator IntoIterator Iterator",
        "cmp": "Eq Ord PartialEq PartialOrd",
        "future": "Future IntoFuture",
        "option": "Option",
        "option::Option": "Some None",
        "result": "Result",
        "result::Result": "Ok Err",
        "boxed": "Box",
        "borrow": "ToOwned",
        "clone": "Clone",
        "default": "Default",
        "string": "String ToString",
        "vec": "Vec",
    }.items()
    for name in names.split()
}
STANDARD_CRATES = ("std", "core", "alloc")
PRIMITIVES = _words(
    "bool char str f16 f32 f64 f128 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize"
)
MARKER_TRAITS = _words("Send Sync Sized Unpin UnwindSafe RefUnwindSafe")

# Blanket impls give these to nearly every type, or to a reference to it.
UNIVERSAL_METHODS = _words(
    """into try_into from try_from borrow borrow_mut type_id to_string to_owned clone clone_from
    clone_into into_iter into_future deref deref_mut fmt"""
)

STANDARD_DERIVES = {
    "Clone": _words("clone clone_from"),
    "Copy": _words(""),
    "Debug": _words("fmt"),
    "Default": _words("default"),
    "Eq": _words(""),
    "Hash": _words("hash hash_slice"),
    "Ord": _words("cmp max min clamp"),
    "PartialEq": _words("eq ne"),
    "PartialOrd": _words("partial_cmp lt le gt ge"),
}
# These add no item and no inherent method, only the impl of a trait with these methods.
DERIVES = {
    **STANDARD_DERIVES,
    "Serialize": _words("serialize"),
    "Deserialize": _words("deserialize deserialize_in_place"),
    "Error": _words("source description cause provide"),
}
# These add no item, but methods that are not listed here.
METHOD_DERIVES = _words("Parser Args Subcommand ValueEnum Display EnumString JsonSchema FromRow")

# By last name: attributes that leave an item's names and types as they are written.
PLAIN_ATTRIBUTES = _words(
    """allow warn deny forbid expect cfg doc inline cold must_use deprecated repr non_exhaustive
    track_caller no_mangle export_name link link_name link_section used unsafe path macro_use
    macro_export bench ignore should_panic target_feature automatically_derived default
    global_allocator panic_handler proc_macro proc_macro_derive proc_macro_attribute stable unstable
    lang fundamental marker allow_internal_unstable allow_internal_unsafe skip coverage optimize
    main instrument async_trait serial debug_handler debug_middleware const_trait must_not_suspend
    thread_local linkage unstable_feature_bound prelude_import"""
)
# By crate: what its macros put before the name of a method, to make another.
GENERATED_PREFIXES = {"mockall": "expect_"}
TOOL_ATTRIBUTES = ("rustc_", "rustfmt::", "clippy::", "diagnostic::")

# Their arguments are ordinary expressions.
EXPRESSION_MACROS = _words(
    """assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne dbg eprint eprintln
    format format_args panic print println todo unimplemented unreachable vec write writeln"""
)
# These define nothing.
INERT_MACROS = EXPRESSION_MACROS | _words(
    """cfg column compile_error concat env file include_bytes include_str line matches module_path
    option_env stringify addr_of addr_of_mut ready try trace debug info warn error bail ensure
    anyhow"""
)
# Their arguments are not code of the place where they stand.
QUOTING_MACROS = _words("stringify quote quote_spanned parse_quote parse_quote_spanned cfg")
BRANCHING_MACROS = _words("cfg_if cfg_select cfg_match")
# These define the names that they are given, and at most these others.
DECLARING_MACROS = {
    **dict.fromkeys(("thread_local", "lazy_static", "bitflags", *BRANCHING_MACROS), _words("")),
    "pin_project": _words("project project_ref project_replace PinnedDrop"),
}
