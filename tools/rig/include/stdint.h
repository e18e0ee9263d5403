// GCC's own, in place of glibc's. As with newlib, int32_t and its constants are then long.
#include <stdint-gcc.h>
