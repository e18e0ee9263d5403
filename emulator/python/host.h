// What Python sees of the host's link.
#pragma once

#include <nanobind/nanobind.h>

namespace xbench::host {

void bind(nanobind::module_& module);

}  // namespace xbench::host
