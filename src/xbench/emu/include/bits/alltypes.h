// musl takes its integer types from here. Tenstorrent's compiler makes those of 32 bits long, which decides what
// overloads and templates take.
#ifndef __DEFINED_uint32_t
#define __DEFINED_uint32_t
#define __DEFINED_int32_t
typedef unsigned long uint32_t;
typedef long int32_t;
#endif

#include_next <bits/alltypes.h>
