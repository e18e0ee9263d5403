// Compiled after the kernel's source, in the same unit, so that kernel_main may be static or inline.

#ifdef COMPILE_FOR_TRISC
// Compute kernels in the old style define NAMESPACE::MAIN instead.
namespace xbench_compute {
__attribute__((weak)) void math_main();
}
template <typename... None>
XBENCH_API void kernel_main(None...) {
    if (!xbench_compute::math_main) xbench::trap<xbench::Trap::kAssertFailed>("the kernel defines kernel_main");
    xbench_compute::math_main();
}
#endif

// Not inlined, so that the kernel's last instruction is its own.
extern "C" void xbench_main() { [[clang::noinline]] kernel_main(); }
