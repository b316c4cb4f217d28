"""Numba's compiler, without the work that nobody uses.

Numba makes every function callable from Python and from C, optimises it, and turns it into machine code. Then it does
the last two again inside each function that calls it. Here a function that compiled code calls is only translated, and
is optimised once, inside the function that Python calls.
"""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite.binding import Linkage
from numba.core import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, Flags
from numba.core.registry import CPUDispatcher


@contextmanager
def collector_paused() -> Iterator[None]:
    """The compiler makes millions of small objects, and Python would search them for cycles again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class QuickFlags(Flags):
    """Type inference keys its caches on the flags, and numba's own look up every option whenever they are compared."""

    __slots__ = ()

    def __hash__(self) -> int:
        return len(self._values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, QuickFlags) and self._values == other._values


class CallerLibrary(JITCodeLibrary):
    counts_references = True

    def _optimize_functions(self, ll_module: Any) -> None:
        ll_module.data_layout = self._codegen._data_layout  # the passes over the whole module do the rest

    def _optimize_final_module(self) -> None:
        if self.counts_references:
            super()._optimize_final_module()
        else:  # numba's first round of passes serves only to prune reference counts
            passes, builder = self._codegen._module_pass_manager()
            passes.run(self._final_module, builder)


class CalleeLibrary(CallerLibrary):
    """Code that is only ever linked into other code."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """Numba would mark a copy, since its own module is also run."""
        self._ensure_finalized()
        if self._shared_module is None:
            for function in self._final_module.functions:
                if not function.is_declaration and function.linkage == Linkage.external:
                    function.linkage = Linkage.linkonce_odr
            self._shared_module = self._final_module
        return self._shared_module


class CallerCompiler(Compiler):
    def compile_extra(self, func: Callable[..., Any]) -> Any:
        self.state.flags = QuickFlags(self.state.flags)
        self.state.library = CallerLibrary(self.state.targetctx.codegen(), func.__qualname__)
        self.state.library.counts_references = self.state.flags.nrt
        self.state.library.enable_object_caching()
        with collector_paused():
            return super().compile_extra(func)


class CalleeCompiler(Compiler):
    def compile_extra(self, func: Callable[..., Any]) -> Any:
        library = self.state.library = CalleeLibrary(self.state.targetctx.codegen(), func.__qualname__)
        self.state.flags = QuickFlags(self.state.flags)
        self.state.flags.no_compile = True
        result = super().compile_extra(func)._replace(entry_point=object())  # callers find it under that key
        result.target_context.insert_user_function(result.entry_point, result.fndesc, [library])
        return result


class Callee(CPUDispatcher):
    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Numba would compile a function again for each constant that it is called with."""
        plain = [types.unliteral(kind) if isinstance(kind, types.IntegerLiteral) else kind for kind in args]
        return super().get_call_template(tuple(plain), kws)

    def add_overload(self, cres: Any) -> None:
        self.overloads[tuple(cres.signature.args)] = cres


class CompiledFunction(CPUDispatcher):
    """It is compiled when it is first called: in one way for Python, and in another for compiled code."""

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        options |= {"nopython": True, "no_cfunc_wrapper": True}
        super().__init__(function, targetoptions=options, pipeline_class=CallerCompiler)
        self.callee = Callee(
            function, targetoptions=options | {"no_cpython_wrapper": True}, pipeline_class=CalleeCompiler
        )

    @property
    def _numba_type_(self) -> Any:
        return types.Dispatcher(self.callee)
