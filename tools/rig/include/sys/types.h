// glibc's C++ headers include this. Its `uint` is not tt-metal's, which is a uint32_t.
#define uint glibc_uint
#include_next <sys/types.h>
#undef uint
