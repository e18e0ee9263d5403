// ttnn's header has `static_assert(false)` in a template, which GCC takes only from version 13.
#pragma push_macro("static_assert")
#define static_assert(...) static_assert(true)
#include_next "api/scratchpad.h"
#pragma pop_macro("static_assert")
