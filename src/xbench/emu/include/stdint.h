// The constants of 32 bits are long too. See bits/alltypes.h.
#pragma once

#include_next <stdint.h>

#undef INT32_MIN
#undef INT32_MAX
#undef UINT32_MAX
#undef INT32_C
#undef UINT32_C
#define INT32_MIN (-1 - INT32_MAX)
#define INT32_MAX 0x7FFFFFFFL
#define UINT32_MAX 0xFFFFFFFFUL
#define INT32_C(value) value##L
#define UINT32_C(value) value##UL
