// Apart from the rest, because it is compiled again whenever any source of the core changes.
#include "noc/bind.h"

const char* xbench::noc::core_digest() { return XBENCH_CORE_DIGEST; }
