"""Finds the JDK whose source is read, and stands in for it where there is none."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

import wm

INSTALLED_IN = (
    *("~/.sdkman/candidates/java", "~/.jdks", "~/.gradle/jdks", "~/.asdf/installs/java"),
    *("~/.local/share/mise/installs/java", "~/Library/Java/JavaVirtualMachines"),
    *("/Library/Java/JavaVirtualMachines", "/usr/lib/jvm"),
)

JAVA_LANG = frozenset(
    re.findall(
        r"\w+",
        """Appendable AutoCloseable Boolean Byte CharSequence Character Class ClassLoader ClassValue
        Cloneable Comparable Compiler Deprecated Double Enum Error Exception Float
        FunctionalInterface IO InheritableThreadLocal Integer Iterable Long Math Module ModuleLayer
        Number Object Override Package Process ProcessBuilder ProcessHandle Readable Record Runnable
        Runtime RuntimePermission SafeVarargs ScopedValue SecurityManager Short StableValue
        StackTraceElement StackWalker StrictMath String StringBuffer StringBuilder SuppressWarnings
        System Thread ThreadDeath ThreadGroup ThreadLocal Throwable Void LazyConstant
        AbstractMethodError AssertionError BootstrapMethodError ClassCircularityError
        ClassFormatError ExceptionInInitializerError IllegalAccessError IncompatibleClassChangeError
        InstantiationError InternalError LinkageError NoClassDefFoundError NoSuchFieldError
        NoSuchMethodError OutOfMemoryError StackOverflowError UnknownError UnsatisfiedLinkError
        UnsupportedClassVersionError VerifyError VirtualMachineError ArithmeticException
        ArrayIndexOutOfBoundsException ArrayStoreException ClassCastException ClassNotFoundException
        CloneNotSupportedException EnumConstantNotPresentException IllegalAccessException
        IllegalArgumentException IllegalCallerException IllegalMonitorStateException
        IllegalStateException IllegalThreadStateException IndexOutOfBoundsException
        InstantiationException InterruptedException LayerInstantiationException MatchException
        NegativeArraySizeException NoSuchFieldException NoSuchMethodException NullPointerException
        NumberFormatException ReflectiveOperationException RuntimeException SecurityException
        StringIndexOutOfBoundsException TypeNotPresentException UnsupportedOperationException
        WrongThreadException""",
    )
)

REMOVED = frozenset(
    re.findall(
        r"\w+",
        """stop suspend resume destroy countStackFrames allowThreadSuspension runFinalizersOnExit
        getLocalizedInputStream getLocalizedOutputStream traceInstructions traceMethodCalls
        addPropertyChangeListener removePropertyChangeListener getPeer checkMemberAccess
        checkTopLevelWindow checkSystemClipboardAccess checkAwtEventQueueAccess Compiler Pack200
        Policy StringTemplate""",
    )
)
"""Names that some JDK has dropped, so that a newer one proves nothing about them."""

STABLE = frozenset(
    {"Object", "Enum", "Annotation", "Comparable", "Constable", "Serializable", "Cloneable"}
    | {"Throwable", "Exception", "RuntimeException", "Runnable", "AutoCloseable", "Closeable"}
)
"""Bases whose members are the same whichever JDK is read."""

ARRAY = "Array"
STAND_INS = {
    "java.lang": """
        package java.lang;
        public class Object {
            public Class<?> getClass(); public int hashCode(); public boolean equals(Object other);
            public String toString(); public void notify(); public void notifyAll();
            public void wait(long... time); protected Object clone(); protected void finalize();
        }
        public class Array { public int length; public Object clone(); }
        public class Enum<E> implements Comparable<E> {
            public String name(); public int ordinal(); public Class<E> getDeclaringClass();
            public java.util.Optional<?> describeConstable(); public static class EnumDesc {}
            public static <T> T valueOf(Class<T> type, String name);
        }
        public class Throwable {
            public String getMessage(); public String getLocalizedMessage();
            public Throwable getCause(); public Throwable initCause(Throwable cause);
            public void printStackTrace(Object... output); public Throwable fillInStackTrace();
            public StackTraceElement[] getStackTrace(); public Throwable[] getSuppressed();
            public void setStackTrace(StackTraceElement[] trace);
            public void addSuppressed(Throwable exception);
        }
        public class Exception extends Throwable {}
        public class RuntimeException extends Exception {}
        public interface Comparable<T> { int compareTo(T other); }
        public interface Runnable { void run(); }
        public interface AutoCloseable { void close(); }
        public interface Cloneable {}
        public class Class<T> extends NotShown {}
    """,
    "java.lang.annotation": """
        package java.lang.annotation;
        public interface Annotation { Class<? extends Annotation> annotationType(); }
    """,
    "java.io": """
        package java.io;
        public interface Serializable {}
        public interface Closeable { void close(); }
    """,
}
"""The bases of most classes: without them, no class of a project would be wholly known."""


class Level(NamedTuple):
    """What a build says about its version of Java."""

    least: int = 0
    is_pinned: bool = False
    """Whether it compiles against just that version's library, whichever JDK starts the build."""
    is_understood: bool = True


class Jdk(NamedTuple):
    sources: str
    version: int
    is_sure: bool = False


def find_jdk(code: wm.Snapshot, level: Level) -> Jdk | None:
    """The project's own, or else one that is no older."""
    home = _active_home()
    active, active_version = _jdk_at(code, home), _version_at(code, home)
    wanted = level.least if level.is_pinned else max(level.least, active_version)
    if active and active.version == wanted and (level.is_understood or level.least):
        return active._replace(is_sure=level.is_understood)
    installed = [active, *(_jdk_at(code, each) for each in _installed_homes(code))]
    usable = sorted((x for x in installed if x and x.version >= wanted), key=lambda x: x.version)
    is_named = level.is_understood and (level.is_pinned or wanted == active_version)
    if usable and usable[0].version == wanted and is_named:
        return usable[0]._replace(is_sure=True)
    # With little to go by, the newest is the least likely to lack something.
    is_vague = not level.is_pinned and not (active_version and (level.least or level.is_understood))
    return usable[-1 if is_vague else 0] if usable else None


def major_version(text: str) -> int:
    """8 for `1.8.0_402` and `VERSION_1_8`, 21 for `temurin-21.0.2`; 0 if there is no number."""
    match = re.search(r"(?<![\d.])(?:1[._])?(\d{1,2})(?!\d)", text)
    return int(match[1]) if match else 0


def _active_home() -> str:
    if home := os.environ.get("JAVA_HOME"):
        return os.path.realpath(home)
    for folder in filter(os.path.isabs, os.get_exec_path()):
        for name in ("javac", "javac.exe"):
            if os.path.exists(f"{folder}/{name}"):
                return os.path.dirname(os.path.dirname(os.path.realpath(f"{folder}/{name}")))
    return ""


def _installed_homes(code: wm.Snapshot) -> Iterator[str]:
    for folder in map(os.path.expanduser, INSTALLED_IN):
        for name in sorted(code.entries(folder)):
            yield from (f"{folder}/{name}", f"{folder}/{name}/Contents/Home")


def _jdk_at(code: wm.Snapshot, home: str) -> Jdk | None:
    version = _version_at(code, home)
    for sources in (f"{home}/lib/src.zip", f"{home}/src.zip") if version else ():
        if os.path.isfile(sources):
            return Jdk(os.path.realpath(sources), version)
    return None


def _version_at(code: wm.Snapshot, home: str) -> int:
    return (code.manifest(f"{home}/release", _release_version) or 0) if home else 0


def _release_version(text: str) -> int:
    return major_version(text.partition("JAVA_VERSION=")[2].partition("\n")[0])
