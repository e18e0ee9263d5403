// Compiled after the kernel's source, in the same unit, so that kernel_main may be static or inline.

#ifdef COMPILE_FOR_TRISC
// Compute kernels in the old style define NAMESPACE::MAIN instead. A kernel's own function wins over these templates.
namespace xbench_compute {
template <typename... XbenchNone>
void math_main(XbenchNone...) = delete;
}
template <typename... XbenchNone>
XBENCH_API void kernel_main(XbenchNone... xbench_none) {
    xbench_compute::math_main(xbench_none...);
}
#endif

// Not inlined, so that the kernel's last instruction is its own.
extern "C" void xbench_main() { [[clang::noinline]] kernel_main(); }
