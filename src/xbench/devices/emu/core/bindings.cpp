// What Python sees of the emulator's core.
#include <nanobind/nanobind.h>

NB_MODULE(_core, module) { module.doc() = "The Blackhole emulator's core."; }
