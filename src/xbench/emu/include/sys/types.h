// A card's C library leaves `uint` for tt-metal to define, and musl does not.
#define uint musl_uint
#include_next <sys/types.h>
#undef uint
