"""Two changes to the order in which Numba optimises, without which loops over runs stay scalar."""

from typing import Any

from numba.core import codegen, compiler


class _HelperLibrary(codegen.JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        """Leave a helper's loops alone until it is inlined, when their lengths are known."""


class _KernelLibrary(codegen.JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        """Inline, simplify and drop idle reference counts before the vectoriser meets them."""
        inliner, builder = self._codegen._module_pass_manager(opt=0)
        inliner.run(self._final_module, builder)
        self._optimize_functions(self._final_module)
        super()._optimize_final_module()


class KernelCompiler(compiler.Compiler):
    library_class: Any = _KernelLibrary

    def define_pipelines(self) -> Any:
        self.state.library = self.library_class(self.state.targetctx.codegen(), "optdyn")
        self.state.library.enable_object_caching()
        return super().define_pipelines()


class HelperCompiler(KernelCompiler):
    library_class = _HelperLibrary
