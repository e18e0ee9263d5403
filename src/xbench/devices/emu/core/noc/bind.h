// What Python sees of the network.
#pragma once

#include <nanobind/nanobind.h>

namespace xbench::noc {

// Adds NocChip, which other bindings take as `const noc::Chip&`.
void bind(nanobind::module_& module);

}  // namespace xbench::noc
