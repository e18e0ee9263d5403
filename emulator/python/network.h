// What Python sees of the network.
#pragma once

#include <nanobind/nanobind.h>

namespace xbench::noc {

// Adds NocChip, which other bindings take as `const noc::Chip&`, and the network on its own, for tests.
void bind(nanobind::module_& module);

}  // namespace xbench::noc
